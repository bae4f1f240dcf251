# A target that keeps copies of the files under `from` that match the remaining arguments.
function(kiln_copy_files target from to)
  list(TRANSFORM ARGN PREPEND ${from}/ OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${from} ${patterns})
  foreach(name IN LISTS names)
    add_custom_command(OUTPUT ${to}/${name} DEPENDS ${from}/${name} VERBATIM
      COMMAND ${CMAKE_COMMAND} -E copy ${from}/${name} ${to}/${name})
  endforeach()
  list(TRANSFORM names PREPEND ${to}/)
  add_custom_target(${target} ALL DEPENDS ${names})
endfunction()

# Builds src/ of the current folder as the target kiln_NAME, and lays it out with the manifest and the kernels.
function(kiln_add_plugin name)
  set(folder ${CMAKE_BINARY_DIR}/lib/kiln/plugins/${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(kiln_${name} MODULE ${sources})
  target_include_directories(kiln_${name} PRIVATE src)
  target_link_libraries(kiln_${name} PRIVATE kiln::sdk)
  target_link_options(kiln_${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(kiln_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder} CXX_VISIBILITY_PRESET hidden)
  kiln_copy_files(kiln_${name}_files ${CMAKE_CURRENT_SOURCE_DIR} ${folder} *.yaml *.cu *.cuh)
  add_dependencies(kiln_${name} kiln_${name}_files)
endfunction()
