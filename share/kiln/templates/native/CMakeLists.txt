cmake_minimum_required(VERSION 3.25)
project(my_plugin LANGUAGES CXX)

# The kiln on PATH knows where its package is. -Dkiln_DIR=... names another.
execute_process(COMMAND kiln --cmake-dir OUTPUT_VARIABLE kiln_on_path OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(kiln REQUIRED HINTS ${kiln_on_path})

kiln_add_plugin(my_plugin)

# With the library beside plugin.yaml this folder is itself the plugin, and a changed kernel needs no build.
add_custom_command(TARGET kiln_my_plugin POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:kiln_my_plugin> ${CMAKE_CURRENT_SOURCE_DIR})
