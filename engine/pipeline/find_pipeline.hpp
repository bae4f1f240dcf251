#pragma once

#include <filesystem>
#include <vector>

namespace kiln {

std::vector<std::filesystem::path> shipped_pipelines();
/// A bare name, such as tomo_fbp, may be one of the pipelines that come with Kiln.
std::filesystem::path find_pipeline(const std::filesystem::path& typed);

}  // namespace kiln
