#include "pipeline/output_option.hpp"

#include "kiln/error.hpp"
#include "pipeline/outputs.hpp"

namespace kiln {
namespace fs = std::filesystem;

void check_output_option(std::string_view option, const fs::path& path, const Pipeline& pipeline,
                         std::vector<fs::path> outputs) {
  PathClaims claims;
  claims.add_input(pipeline.path);
  for (const PlannedStep& step : pipeline.steps) {
    for (const fs::path& input : step.input_paths) claims.add_input(input);
    outputs.insert(outputs.end(), step.output_paths.begin(), step.output_paths.end());
  }
  for (const fs::path& output : outputs) claims.add_output(output);
  if (fs::is_directory(path)) refuse("{}: {} is a folder; name a file", option, path.string());
  if (const auto problem = claims.add_output(path)) refuse("{}: {}", option, *problem);
}

}  // namespace kiln
