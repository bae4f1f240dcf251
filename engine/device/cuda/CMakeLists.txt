include(KilnCuda)

target_sources(kiln_device PRIVATE no_cuda.cpp)
if(TARGET kiln_cuda_headers)
  target_sources(kiln_device PRIVATE toolkit.cpp)
  target_link_libraries(kiln_device PRIVATE kiln_cuda_headers ${CMAKE_DL_LIBS})
endif()
