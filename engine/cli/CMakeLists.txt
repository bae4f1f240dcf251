find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln ${sources})
target_link_libraries(kiln PRIVATE kiln_author CLI11::CLI11)
kiln_install(kiln bin)
add_dependencies(kiln kiln_tune_worker)
if(TARGET kiln_mpi)
  add_dependencies(kiln kiln_mpi)
endif()

# The schemas, and the completion scripts where each shell looks for them.
kiln_copy_files(kiln_cli_files ${CMAKE_CURRENT_SOURCE_DIR}/share ${PROJECT_BINARY_DIR}/share *kiln *.fish *.yaml)
add_dependencies(kiln kiln_cli_files)
