file(READ inspect.cu inspect_source)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS inspect.cu)
file(CONFIGURE OUTPUT inspect_source.cpp @ONLY CONTENT [[
#include "tune/protocol.hpp"
const std::string_view kiln::tune::inspect_source = R"source(@inspect_source@)source";
]])

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_tune STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/inspect_source.cpp)
target_link_libraries(kiln_tune PUBLIC kiln_pipeline)

# Variants run in a program of their own, since a fault spoils the process that it happens in.
file(GLOB sources CONFIGURE_DEPENDS worker/*.cpp)
add_executable(kiln_tune_worker ${sources})
target_link_libraries(kiln_tune_worker PRIVATE kiln_tune)
set_target_properties(kiln_tune_worker PROPERTIES OUTPUT_NAME kiln-tune-worker)
kiln_install(kiln_tune_worker lib/kiln)
