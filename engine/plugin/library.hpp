#pragma once

#include <filesystem>

#include "kiln/plugin.hpp"

namespace kiln {

/// Loads a plugin's library for the rest of the process. Refuses, with the path and the cause, one that does
/// not load or was built for another SDK or C++ ABI.
Operations load_plugin_library(const std::filesystem::path& path);

}  // namespace kiln
