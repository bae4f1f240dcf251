kiln_add_plugin(eikonal)
target_link_libraries(kiln_eikonal PRIVATE kiln::formats)
target_include_directories(kiln_eikonal PRIVATE .) # For the records that host code shares with kernels.
