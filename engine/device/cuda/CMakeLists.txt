include(KilnCuda)

if(TARGET kiln_cuda_headers)
  target_sources(kiln_device PRIVATE
    cuda_device.cpp cuda_fft.cpp cuda_function.cpp cuda_stream.cpp cuda_texture.cpp driver.cpp memory_pool.cpp
    pinned_memory.cpp toolkit.cpp)
  target_link_libraries(kiln_device PRIVATE kiln_cuda_headers ${CMAKE_DL_LIBS})
else()
  target_sources(kiln_device PRIVATE no_cuda.cpp)
endif()
