kiln_add_test(image kiln_test_files)
