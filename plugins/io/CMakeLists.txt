kiln_add_plugin(io)
target_link_libraries(kiln_io PRIVATE kiln::formats)
