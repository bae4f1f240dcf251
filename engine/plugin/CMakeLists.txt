find_package(Boost 1.74 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_plugin STATIC ${sources})
target_compile_definitions(kiln_plugin PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(kiln_plugin PUBLIC kiln_jit PRIVATE Boost::headers ${CMAKE_DL_LIBS})

kiln_copy_files(kiln_elements ${CMAKE_CURRENT_SOURCE_DIR}/elements ${PROJECT_BINARY_DIR}/share/kiln/elements *.yaml *.cu)
add_dependencies(kiln_plugin kiln_elements)
