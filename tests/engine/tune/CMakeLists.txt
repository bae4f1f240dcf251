kiln_add_test(tune kiln_tune)
target_sources(test_tune PRIVATE ../cli/command.cpp ../cli/launching.cpp)
kiln_copy_files(kiln_recorded_sweeps ${CMAKE_CURRENT_SOURCE_DIR}/sweeps ${CMAKE_BINARY_DIR}/lib/kiln/test-sweeps *.txt)
add_dependencies(test_tune kiln kiln_test_plugins kiln_recorded_sweeps)
