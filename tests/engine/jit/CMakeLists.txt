kiln_add_test(jit kiln_jit)
