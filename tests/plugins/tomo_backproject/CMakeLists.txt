kiln_add_test(tomo_backproject kiln_test_files)
target_sources(test_tomo_backproject PRIVATE ../tomo/reference.cpp)
set_source_files_properties(scan.cpp ../tomo/reference.cpp rays.cpp PROPERTIES COMPILE_OPTIONS -O2)
