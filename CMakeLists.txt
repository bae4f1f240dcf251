cmake_minimum_required(VERSION 3.25)
project(kiln VERSION 0.1.0 LANGUAGES C CXX)

option(KILN_BUILD_TESTS "Build the tests" ON)
option(KILN_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# A unity build takes each target whole, so that a new file cannot change which others meet.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${KILN_WARNINGS_AS_ERRORS})
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor)
# GCC 12 reports overlapping copies inside std::string's operator+ that cannot happen.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(KilnDependencies)
include(KilnInstall)
include(KilnPlugin)
include(KilnSanitize)

file(GLOB plugins CONFIGURE_DEPENDS plugins/*/CMakeLists.txt)
list(TRANSFORM plugins REPLACE /CMakeLists.txt$ "")
foreach(folder engine/core engine/crew engine/device engine/jit engine/plugin engine/pipeline engine/tune
               engine/call engine/author engine/cli formats ${plugins})
  add_subdirectory(${folder})
endforeach()
kiln_copy_files(kiln_configs ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/share/kiln/configs *.yaml)
kiln_add_cmake_package()
kiln_add_debian_package()
add_subdirectory(python)

if(KILN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
