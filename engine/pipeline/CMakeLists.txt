find_package(OpenSSL REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_pipeline STATIC ${sources})
target_link_libraries(kiln_pipeline PUBLIC kiln_plugin kiln_crew PRIVATE OpenSSL::Crypto PNG::PNG ZLIB::ZLIB)
