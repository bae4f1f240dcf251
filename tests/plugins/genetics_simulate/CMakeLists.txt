kiln_add_test(genetics_simulate kiln::formats)
add_dependencies(test_genetics_simulate kiln_genetics kiln_io kiln_configs)
set_source_files_properties(experiment.cpp PROPERTIES COMPILE_OPTIONS -O2)
