kiln_add_plugin(tomo)
