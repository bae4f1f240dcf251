find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

kiln_add_test(tract_tractogram kiln_test_files PNG::PNG ZLIB::ZLIB)
# Below the plugin, an archive beyond 4 GiB can be a hole in the file, and a writer can stop at any point.
target_sources(test_tract_tractogram PRIVATE $<TARGET_OBJECTS:kiln_tract>)
target_include_directories(test_tract_tractogram PRIVATE $<TARGET_PROPERTY:kiln_tract,INCLUDE_DIRECTORIES>)
add_dependencies(test_tract_tractogram kiln_tract kiln_io)
