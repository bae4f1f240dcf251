kiln_add_test(cuda kiln_jit)
