# Shared, so that all plugins in a process take the same lock around HDF5.
add_library(kiln_formats SHARED
  array_files.cpp array_reader.cpp binary_file.cpp convert.cpp flat_array.cpp npy.cpp pieces.cpp)
add_library(kiln::formats ALIAS kiln_formats)
target_include_directories(kiln_formats PUBLIC ..)
target_link_libraries(kiln_formats PUBLIC kiln::sdk PRIVATE Threads::Threads)
# GCC vectorises loops of unknown length only from -O3.
set_source_files_properties(convert.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
