kiln_add_test(tune kiln_author)
target_sources(test_tune PRIVATE ../cli/command.cpp ../cli/launching.cpp)
kiln_copy_files(kiln_recorded_sweeps ${CMAKE_CURRENT_SOURCE_DIR}/sweeps ${CMAKE_BINARY_DIR}/lib/kiln/test-sweeps *.txt)
add_dependencies(test_tune kiln kiln_test_plugins kiln_eikonal kiln_image kiln_recorded_sweeps)

# The commands for authors stand on the tuner, and share its binary.
file(GLOB author_tests CONFIGURE_DEPENDS ../author/*.cpp)
target_sources(test_tune PRIVATE ${author_tests})
add_dependencies(test_tune kiln_genetics)
configure_file(${PROJECT_SOURCE_DIR}/docs/tutorial.md ${CMAKE_BINARY_DIR}/lib/kiln/test-docs/tutorial.md COPYONLY)
