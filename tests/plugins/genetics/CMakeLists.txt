kiln_add_test(genetics kiln::formats)
add_dependencies(test_genetics kiln_genetics kiln_io kiln_configs)
set_source_files_properties(single_site_sampler.cpp PROPERTIES COMPILE_OPTIONS -O2)
