file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_crew STATIC ${sources})
target_link_libraries(kiln_crew PUBLIC kiln_core PRIVATE ${CMAKE_DL_LIBS})

option(KILN_MPI "Build the MPI module if MPI is found" ON)
if(KILN_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
endif()
if(MPI_FOUND)
  # Opened only under a launcher, so that kiln starts at once, and also on a machine without MPI.
  add_library(kiln_mpi MODULE mpi/mpi_ranks.cpp mpi/wire.cpp)
  target_link_libraries(kiln_mpi PRIVATE kiln_crew MPI::MPI_CXX)
  target_link_options(kiln_mpi PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(kiln_mpi PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kiln CXX_VISIBILITY_PRESET hidden)
else()
  message(STATUS "No MPI: this build will refuse to run as several ranks")
endif()
