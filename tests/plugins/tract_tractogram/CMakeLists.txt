find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

kiln_add_test(tract_tractogram kiln_test_files PNG::PNG ZLIB::ZLIB)
# Below the plugin, an archive beyond 4 GiB can be a hole in the file, and a writer can stop at any point.
set(tract ${PROJECT_SOURCE_DIR}/plugins/tract/src)
target_sources(test_tract_tractogram PRIVATE ${tract}/files/byte_stream.cpp ${tract}/files/records.cpp
  ${tract}/files/tck.cpp ${tract}/files/trx_writer.cpp ${tract}/files/zip.cpp)
target_include_directories(test_tract_tractogram PRIVATE ${tract} ${tract}/..)
