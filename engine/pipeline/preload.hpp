#pragma once

#include <filesystem>

#include "plugin/registry.hpp"

namespace kiln {

/// Loads the plugins that a pipeline's steps name outright, which needs no device. The pipeline is given as
/// to `find_pipeline`. Every mistake is left for `load_pipeline` to report.
void preload_plugins(const std::filesystem::path& typed, Registry& registry);

}  // namespace kiln
