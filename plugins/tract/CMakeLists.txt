find_package(Eigen3 REQUIRED NO_MODULE)

kiln_add_plugin(tract)
target_link_libraries(kiln_tract PRIVATE kiln::formats Eigen3::Eigen)
target_include_directories(kiln_tract PRIVATE .) # For the records that host code shares with kernels.
