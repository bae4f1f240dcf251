kiln_add_test(core)
