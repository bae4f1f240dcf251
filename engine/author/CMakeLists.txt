file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_author STATIC ${sources})
target_link_libraries(kiln_author PUBLIC kiln_tune)

set(templates ${PROJECT_SOURCE_DIR}/share/kiln/templates)
kiln_copy_files(kiln_templates ${templates} ${PROJECT_BINARY_DIR}/share/kiln/templates *)
add_dependencies(kiln_author kiln_templates)

# Nothing builds this, but the linter reads what has a compile command.
add_library(kiln_template_code OBJECT EXCLUDE_FROM_ALL ${templates}/native/src/plugin.cpp)
target_link_libraries(kiln_template_code PRIVATE kiln::sdk)
