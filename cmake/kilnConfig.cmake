# find_package(kiln) gives the targets kiln::sdk and kiln::kiln (the command), and kiln_add_plugin(NAME).
# All is found from this file's place, so it serves the build folder, an installation and the wheel alike.
if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "Kiln's package needs CMake 3.20 or later")
endif()
cmake_policy(VERSION 3.20...3.25)
include("${CMAKE_CURRENT_LIST_DIR}/KilnPlugin.cmake")
if(TARGET kiln::sdk)
  return()
endif()

file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" kiln_PREFIX)
cmake_path(SET kiln_PREFIX NORMALIZE "${kiln_PREFIX}/../../..")

add_executable(kiln::kiln IMPORTED)
set_target_properties(kiln::kiln PROPERTIES IMPORTED_LOCATION "${kiln_PREFIX}bin/kiln")

add_library(kiln::sdk SHARED IMPORTED)
set_target_properties(kiln::sdk PROPERTIES
  IMPORTED_LOCATION "${kiln_PREFIX}lib/libkiln_sdk.so" IMPORTED_SONAME libkiln_sdk.so)
target_include_directories(kiln::sdk INTERFACE "${kiln_PREFIX}include")
target_compile_features(kiln::sdk INTERFACE cxx_std_20)

# None of fmt's types crosses between Kiln and a plugin, so their versions need not agree.
target_compile_definitions(kiln::sdk INTERFACE FMT_DEPRECATED_HEAVY_CORE)
if(EXISTS "${kiln_PREFIX}include/kiln-fmt")
  target_include_directories(kiln::sdk INTERFACE "${kiln_PREFIX}include/kiln-fmt")
  target_compile_definitions(kiln::sdk INTERFACE FMT_HEADER_ONLY)
else()
  find_package(fmt 9 QUIET)
  if(NOT fmt_FOUND)
    message(FATAL_ERROR "Kiln's SDK needs fmt 9 or later: libfmt-dev on Debian and Ubuntu, fmt on conda-forge")
  endif()
  target_link_libraries(kiln::sdk INTERFACE fmt::fmt)
endif()
