find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln ${sources})
target_link_libraries(kiln PRIVATE kiln_tune CLI11::CLI11)
add_dependencies(kiln kiln_tune_worker)
if(TARGET kiln_mpi)
  add_dependencies(kiln kiln_mpi)
endif()
