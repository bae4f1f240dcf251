kiln_add_plugin(tomo)
target_link_libraries(kiln_tomo PRIVATE kiln::formats)
