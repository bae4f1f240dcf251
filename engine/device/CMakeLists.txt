add_library(kiln_device STATIC common_rules.cpp device.cpp guest.cpp open_device.cpp target.cpp)
target_link_libraries(kiln_device PUBLIC kiln_core)

add_subdirectory(cpu)
add_subdirectory(cuda)
