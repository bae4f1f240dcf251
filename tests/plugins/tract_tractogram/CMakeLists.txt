find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

kiln_add_test(tract_tractogram kiln_test_files PNG::PNG ZLIB::ZLIB)
# Archives beyond 4 GiB are tested below the plugin, where their content can be a hole in the file.
set(tract ${PROJECT_SOURCE_DIR}/plugins/tract/src)
target_sources(test_tract_tractogram PRIVATE ${tract}/files/zip.cpp)
target_include_directories(test_tract_tractogram PRIVATE ${tract})
