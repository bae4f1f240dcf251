kiln_add_plugin(genetics)
target_link_libraries(kiln_genetics PRIVATE kiln::formats)
target_include_directories(kiln_genetics PRIVATE .) # For the records that host code shares with kernels.
