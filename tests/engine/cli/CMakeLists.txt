find_package(nlohmann_json REQUIRED)
kiln_add_test(cli nlohmann_json::nlohmann_json)
add_dependencies(test_cli kiln kiln_test_plugins kiln_configs kiln_eikonal kiln_genetics kiln_tomo kiln_tract)
