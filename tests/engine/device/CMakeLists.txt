kiln_add_test(device kiln_device)
