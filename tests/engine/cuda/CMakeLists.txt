kiln_add_test(cuda kiln_jit)
if(NOT TARGET kiln_cuda_headers)
  set_source_files_properties(toolkit_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
