# Lays out the package at python/kiln in the build folder. In a wheel, the package's folder is the prefix.
# When Python_EXECUTABLE changes, CMake would keep the last one's headers, find that they do not fit, and give up.
unset(_Python_INCLUDE_DIR CACHE)
unset(nanobind_DIR CACHE)
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET HINTS ${nanobind_folder})
endif()

option(KILN_BUILD_PYTHON "Build the Python package, where Python's headers and nanobind are found" ON)
if(NOT KILN_BUILD_PYTHON)
  return()
elseif(NOT nanobind_FOUND OR nanobind_VERSION VERSION_LESS 2.10)
  set(missing "it needs Python 3.11 or later with its headers, and nanobind 2.10 or later (pip install nanobind)")
  if(SKBUILD)
    message(FATAL_ERROR "Kiln's Python package cannot be built: ${missing}")
  endif()
  message(STATUS "Kiln's Python package is not built: ${missing}")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/kiln)
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(kiln_python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN kiln ${sources})
get_target_property(nanobind_library kiln_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX ^nanobind)
set_target_properties(${nanobind_library} PROPERTIES COMPILE_WARNING_AS_ERROR OFF EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(${nanobind_library} PRIVATE -w)
target_link_libraries(kiln_python PRIVATE kiln_call)
kiln_share_search_path(kiln_python)
set_target_properties(kiln_python PROPERTIES
  OUTPUT_NAME _engine LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH "$ORIGIN/lib;$ORIGIN/../../lib" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)

set(KILN_NO_INSTALL ON)
kiln_copy_files(kiln_python_files ${CMAKE_CURRENT_SOURCE_DIR}/kiln ${package} *.py *.pyi py.typed)
add_dependencies(kiln_python kiln_python_files)

# The package itself writes the stubs of the plugins, from their manifests.
file(GLOB manifests CONFIGURE_DEPENDS ../plugins/*/plugin.yaml ../plugins/*/ops/*.yaml)
file(GLOB modules CONFIGURE_DEPENDS kiln/*.py)
add_custom_command(OUTPUT stubs.stamp DEPENDS kiln_python ${manifests} ${modules} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E env --unset=KILN_PLUGIN_PATH ${Python_EXECUTABLE} -B -m kiln.stubs ${package}
  COMMAND ${CMAKE_COMMAND} -E touch stubs.stamp
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/python)
add_custom_target(kiln_python_stubs ALL DEPENDS stubs.stamp)
foreach(plugin IN LISTS plugins)
  cmake_path(GET plugin FILENAME name)
  add_dependencies(kiln_python_stubs kiln_${name}_files)
endforeach()

install(TARGETS kiln_python DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY ${package}/ DESTINATION . COMPONENT python EXCLUDE_FROM_ALL
  FILES_MATCHING PATTERN *.py PATTERN *.pyi PATTERN py.typed PATTERN __pycache__ EXCLUDE)
