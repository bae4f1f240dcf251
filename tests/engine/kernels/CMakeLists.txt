kiln_add_test(kernels kiln_jit)
