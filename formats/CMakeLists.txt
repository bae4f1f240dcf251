find_package(HDF5 1.10.5 REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(TIFF 4.5)

# Shared, so that all plugins in a process take the same lock around HDF5.
file(GLOB sources CONFIGURE_DEPENDS *.cpp hdf5/*.cpp nifti/*.cpp)
add_library(kiln_formats SHARED ${sources} tiff/layout.cpp tiff/writer.cpp)
add_library(kiln::formats ALIAS kiln_formats)
kiln_install(kiln_formats lib)
target_include_directories(kiln_formats PUBLIC ..)
target_link_libraries(kiln_formats
  PUBLIC kiln::sdk
  PRIVATE HDF5::HDF5 PNG::PNG ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS})
# GCC vectorises loops of unknown length only from -O3.
set_source_files_properties(convert.cpp hdf5/filters.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

find_path(DEFLATE_INCLUDE_DIR libdeflate.h)
find_library(DEFLATE_LIBRARY deflate)
if(DEFLATE_INCLUDE_DIR AND DEFLATE_LIBRARY)
  target_sources(kiln_formats PRIVATE inflate/with_libdeflate.cpp)
  target_include_directories(kiln_formats SYSTEM PRIVATE ${DEFLATE_INCLUDE_DIR})
  target_link_libraries(kiln_formats PRIVATE ${DEFLATE_LIBRARY})
else()
  message(STATUS "No libdeflate: zlib will inflate HDF5 chunks, more slowly")
  target_sources(kiln_formats PRIVATE inflate/with_zlib.cpp)
endif()

if(TIFF_FOUND)
  target_sources(kiln_formats PRIVATE tiff/handle.cpp tiff/pages.cpp tiff/reader.cpp)
  target_link_libraries(kiln_formats PRIVATE TIFF::TIFF)
else()
  message(STATUS "No libtiff 4.5 or later: this build will not read TIFF files")
  target_sources(kiln_formats PRIVATE tiff/absent.cpp)
endif()
