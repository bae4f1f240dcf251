# Lies in a Python environment's share/cmake/kiln, where CMake looks, and leads to the package in the wheel.
file(GLOB kiln_in_wheel "${CMAKE_CURRENT_LIST_DIR}/../../../lib*/python3*/*-packages/kiln/lib/cmake/kiln")
list(POP_BACK kiln_in_wheel kiln_package_folder)
include("${kiln_package_folder}/kilnConfig.cmake")
