#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "pipeline/pipeline.hpp"

namespace kiln {

/// Refuses a path that cannot be written, or that the pipeline or one of the other `outputs` uses.
void check_output_option(std::string_view option, const std::filesystem::path& path, const Pipeline& pipeline,
                         std::vector<std::filesystem::path> outputs = {});

}  // namespace kiln
