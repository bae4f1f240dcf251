// What the shells' scripts in share/ ask for at each press of Tab.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include "pipeline/engine.hpp"

namespace kiln::cli {

/// Takes the command line as typed, up to the cursor and whole. The first line that it prints holds `words`,
/// a tab and the word at the cursor without its quotes; each further one a word that starts with that, a tab
/// and a description. With `files` in place of `words`, the shell is to complete a file's name.
void complete(Engine& engine, const CLI::App& app, const std::string& to_cursor,
              const std::string& whole_line);

}  // namespace kiln::cli
