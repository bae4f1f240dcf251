kiln_add_plugin(image)
target_include_directories(kiln_image PRIVATE .) # For what host code shares with kernels.
