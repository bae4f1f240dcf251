# What builds a plugin, in Kiln's tree and, through find_package(kiln), outside it.

# Lets a library seek its dependencies where the program that loads it does, which a RUNPATH would forbid. Else, in
# conda's Python, it would load the system's older OpenSSL or libstdc++, and modules that come later would fail.
function(kiln_share_search_path target)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endfunction()

# A target that keeps, in the folder `to`, copies of the files under `from` that match the remaining arguments.
# They are installed at the same place in the prefix, or at DESTINATION, unless KILN_NO_INSTALL is set.
function(kiln_copy_files target from to)
  cmake_parse_arguments(PARSE_ARGV 3 given "" DESTINATION "")
  list(TRANSFORM given_UNPARSED_ARGUMENTS PREPEND "${from}/" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE "${from}" ${patterns})
  if(NOT given_DESTINATION)
    file(RELATIVE_PATH given_DESTINATION "${PROJECT_BINARY_DIR}" "${to}")
  endif()

  set(copies "")
  foreach(name IN LISTS names)
    # A build folder among the sources holds earlier copies.
    string(REGEX MATCH "^[^/]+" top "${name}")
    cmake_path(IS_PREFIX to "${from}/${name}" is_copy)
    if(is_copy OR IS_DIRECTORY "${from}/${top}/CMakeFiles")
      continue()
    endif()
    add_custom_command(OUTPUT "${to}/${name}" DEPENDS "${from}/${name}" VERBATIM
      COMMAND "${CMAKE_COMMAND}" -E copy "${from}/${name}" "${to}/${name}")
    list(APPEND copies "${to}/${name}")
    if(NOT KILN_NO_INSTALL)
      cmake_path(GET name PARENT_PATH folder)
      install(FILES "${to}/${name}" DESTINATION "${given_DESTINATION}/${folder}")
    endif()
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${copies})
endfunction()

# Builds src/ of the current folder as the target kiln_NAME, and lays it out with the manifest and the kernels:
# outside Kiln's tree, in the build folder's NAME/. Installed into Kiln's prefix, it needs no plugin path.
function(kiln_add_plugin name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(kiln_${name} MODULE ${sources})
  target_include_directories(kiln_${name} PRIVATE src)
  target_link_libraries(kiln_${name} PRIVATE kiln::sdk)
  # A sanitizer's functions come with the program that loads the plugin.
  if(NOT KILN_SANITIZE)
    target_link_options(kiln_${name} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(kiln_${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  kiln_share_search_path(kiln_${name})

  set(destination lib/kiln/plugins/${name})
  get_target_property(is_outside kiln::sdk IMPORTED)
  if(is_outside)
    set(folder "${PROJECT_BINARY_DIR}/${name}")
    set_target_properties(kiln_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${folder}"
      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
    target_compile_options(kiln_${name} PRIVATE $<$<CONFIG:>:-O2>)
    install(TARGETS kiln_${name} DESTINATION ${destination})
  else()
    set(folder "${PROJECT_BINARY_DIR}/${destination}")
    kiln_install(kiln_${name} ${destination})
  endif()
  kiln_copy_files(kiln_${name}_files "${CMAKE_CURRENT_SOURCE_DIR}" "${folder}" *.yaml *.cu *.cuh
    DESTINATION ${destination})
  add_dependencies(kiln_${name} kiln_${name}_files)
endfunction()
