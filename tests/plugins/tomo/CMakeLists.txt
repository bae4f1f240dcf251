kiln_add_test(tomo)
set_source_files_properties(reference.cpp stripe_reference.cpp PROPERTIES COMPILE_OPTIONS -O2)
