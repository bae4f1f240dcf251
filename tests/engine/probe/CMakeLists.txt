# The plugins that the engine's tests use, laid out apart from those that ship.
set(folder ${CMAKE_BINARY_DIR}/lib/kiln/test-plugins)
add_library(kiln_probe MODULE probe.cpp lists.cpp resample.cpp)
target_link_libraries(kiln_probe PRIVATE kiln::sdk Threads::Threads)
target_compile_options(kiln_probe PRIVATE -O1)
set_target_properties(kiln_probe PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder}/probe)
kiln_copy_files(kiln_probe_files ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/probe *.yaml *.cu *.cuh)
kiln_copy_files(kiln_example_files ${PROJECT_SOURCE_DIR}/examples ${folder} *.yaml *.cu)

add_custom_target(kiln_test_plugins)
add_dependencies(kiln_test_plugins kiln_probe kiln_probe_files kiln_example_files kiln_io)
