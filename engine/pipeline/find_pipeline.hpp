#pragma once

#include <filesystem>
#include <vector>

namespace kiln {

/// Whether the name ends in .yaml or .yml, in any letter case.
bool names_a_yaml_file(const std::filesystem::path& path);

std::vector<std::filesystem::path> shipped_pipelines();
/// A bare name, such as tomo_fbp, may be one of the pipelines that come with Kiln.
std::filesystem::path find_pipeline(const std::filesystem::path& typed);

}  // namespace kiln
