#pragma once

#include <filesystem>
#include <string>

#include "pipeline/pipeline.hpp"
#include "pipeline/report.hpp"

namespace kiln {

/// A run's warnings, previews, times and variants as a page. It also shows the outputs that are PNG files.
std::string to_html(const Pipeline& pipeline, const Report& report);

/// As a page if the name asks for one, and else as JSON.
void write_report(const std::filesystem::path& path, const Pipeline& pipeline, const Report& report);

}  // namespace kiln
