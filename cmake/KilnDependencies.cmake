# With a conda environment's compiler, its libraries go first. One of the system's would bring an older libstdc++.
if(NOT "$ENV{CONDA_PREFIX}" STREQUAL "")
  set(conda "$ENV{CONDA_PREFIX}")
  cmake_path(IS_PREFIX conda "${CMAKE_CXX_COMPILER}" NORMALIZE compiles_with_conda)
  if(compiles_with_conda)
    list(APPEND CMAKE_PREFIX_PATH "${conda}")
  endif()
endif()

# Names all that is missing in one message, where each folder's find_package would stop at the first.
set(kiln_missing_packages "")

# Takes the Debian package, and the arguments of find_package.
macro(kiln_require debian_package name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND kiln_missing_packages ${debian_package})
  endif()
endmacro()

kiln_require(libboost-dev Boost 1.74 CONFIG)
kiln_require(libcli11-dev CLI11)
kiln_require(libeigen3-dev Eigen3 NO_MODULE)
kiln_require(libfmt-dev fmt 9)
kiln_require(libhdf5-dev HDF5 1.10.5 COMPONENTS C)
kiln_require(libpng-dev PNG)
kiln_require(libssl-dev OpenSSL COMPONENTS Crypto)
kiln_require(libyaml-cpp-dev yaml-cpp)
kiln_require(nlohmann-json3-dev nlohmann_json)
kiln_require(zlib1g-dev ZLIB)
if(KILN_BUILD_TESTS)
  kiln_require("libgtest-dev libgmock-dev" GTest)
endif()

if(kiln_missing_packages)
  list(JOIN kiln_missing_packages " " names)
  message(FATAL_ERROR "Libraries that Kiln needs were not found. On Debian and Ubuntu:\n"
    "  sudo apt install ${names}\n"
    "These add kernels with barriers on the CPU, TIFF files and faster HDF5:\n"
    "  sudo apt install libboost-context-dev libtiff-dev libdeflate-dev\n"
    "Without root, conda can bring them all: see environment.yml and docs/installing.md.")
endif()

find_package(Threads REQUIRED)
# From this version on, <fmt/core.h> leaves fmt::format out unless asked.
if(fmt_VERSION VERSION_GREATER_EQUAL 12.2)
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
# HDF5 2 gave H5Dread_chunk another signature.
if(HDF5_VERSION VERSION_GREATER_EQUAL 2)
  target_compile_definitions(HDF5::HDF5 INTERFACE H5_USE_114_API)
endif()
