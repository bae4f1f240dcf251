find_package(Eigen3 REQUIRED NO_MODULE)
find_package(ZLIB REQUIRED)

kiln_add_plugin(tract)
target_link_libraries(kiln_tract PRIVATE kiln::formats Eigen3::Eigen ZLIB::ZLIB)
target_include_directories(kiln_tract PRIVATE .) # For the records that host code shares with kernels.
