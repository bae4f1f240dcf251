kiln_add_test(io kiln_test_files)
add_dependencies(test_io kiln_io)
