find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Boost QUIET CONFIG COMPONENTS context)

target_sources(kiln_device PRIVATE
  blocks.cpp cpu_device.cpp cpu_fft.cpp cpu_function.cpp cpu_texture.cpp)
target_link_libraries(kiln_device PRIVATE Eigen3::Eigen ${CMAKE_DL_LIBS})

# Without this, every product of complex numbers is checked for NaN.
set_source_files_properties(cpu_fft.cpp TARGET_DIRECTORY kiln_device PROPERTIES COMPILE_OPTIONS -ffinite-math-only)

if(TARGET Boost::context)
  target_sources(kiln_device PRIVATE blocks_on_fibers.cpp fiber_stack.cpp)
  target_link_libraries(kiln_device PRIVATE Boost::context)
else()
  message(STATUS "Boost.Context was not found: kernels with barriers or warp operations will not run on the CPU")
  target_sources(kiln_device PRIVATE blocks_without_fibers.cpp)
endif()
