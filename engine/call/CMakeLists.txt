file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_call STATIC ${sources})
target_link_libraries(kiln_call PUBLIC kiln_tune)
