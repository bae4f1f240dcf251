find_package(HDF5 REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 QUIET)
find_package(ZLIB REQUIRED)

# The tests of plugins that read and write files use these too.
add_library(kiln_test_files STATIC files/arrays.cpp files/hdf5_builder.cpp)
target_link_libraries(kiln_test_files PUBLIC kiln_test_support kiln::formats HDF5::HDF5 PRIVATE PNG::PNG)

kiln_add_test(formats kiln_test_files PNG::PNG ZLIB::ZLIB)
if(TIFF_FOUND)
  target_sources(test_formats PRIVATE tiff/tiff_test.cpp)
  target_link_libraries(test_formats PRIVATE TIFF::TIFF)
else()
  target_sources(test_formats PRIVATE tiff/absent_test.cpp)
endif()
