file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_crew STATIC ${sources})
target_link_libraries(kiln_crew PUBLIC kiln_core)
