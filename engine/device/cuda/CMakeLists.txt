target_sources(kiln_device PRIVATE no_cuda.cpp)
