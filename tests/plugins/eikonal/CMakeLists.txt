kiln_add_test(eikonal kiln_test_files)
set_source_files_properties(marching.cpp PROPERTIES COMPILE_OPTIONS -O2)
