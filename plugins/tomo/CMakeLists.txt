kiln_add_plugin(tomo)
target_link_libraries(kiln_tomo PRIVATE kiln::formats)
target_include_directories(kiln_tomo PRIVATE .) # For the records that host code shares with kernels.
