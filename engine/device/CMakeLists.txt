add_library(kiln_device STATIC device.cpp open_device.cpp target.cpp)
target_link_libraries(kiln_device PUBLIC kiln_core)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/cpu/CMakeLists.txt)
  add_subdirectory(cpu)
endif()
add_subdirectory(cuda)
