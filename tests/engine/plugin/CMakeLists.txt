kiln_add_test(plugin)

# One sound library, and one for each way in which a library can be unfit.
function(kiln_add_test_library name source)
  add_library(test_library_${name} MODULE libraries/${source}.cpp)
  target_link_libraries(test_library_${name} PRIVATE kiln::sdk)
  target_compile_definitions(test_library_${name} PRIVATE ${ARGN})
  set_target_properties(test_library_${name} PROPERTIES
    OUTPUT_NAME ${name} PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/kiln/test-libraries)
  add_dependencies(test_plugin test_library_${name})
endfunction()

kiln_add_test_library(sound sound)
kiln_add_test_library(old_string_abi sound _GLIBCXX_USE_CXX11_ABI=0)
foreach(name missing_symbol newer_sdk no_handshake throwing)
  kiln_add_test_library(${name} ${name})
endforeach()
