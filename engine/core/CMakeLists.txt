find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)

# Shared, so that the engine and every plugin agree on the SDK's types.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_sdk SHARED ${sources})
add_library(kiln::sdk ALIAS kiln_sdk)
kiln_install(kiln_sdk lib)
target_include_directories(kiln_sdk PUBLIC ../include PRIVATE ..)
target_compile_definitions(kiln_sdk PRIVATE KILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(kiln_sdk
  PUBLIC fmt::fmt
  PRIVATE Threads::Threads nlohmann_json::nlohmann_json $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp> ${CMAKE_DL_LIBS})

# The engine's layers also see the headers that plugins do not.
add_library(kiln_core INTERFACE)
target_include_directories(kiln_core INTERFACE ..)
target_link_libraries(kiln_core INTERFACE kiln_sdk Threads::Threads)
