#include "pipeline/output_option.hpp"

#include "kiln/error.hpp"
#include "pipeline/outputs.hpp"

namespace kiln {
namespace fs = std::filesystem;

void check_output_option(std::string_view option, const fs::path& path, const Pipeline& pipeline,
                         std::vector<fs::path> outputs) {
  std::vector<fs::path> inputs = {pipeline.path};
  for (const PlannedStep& step : pipeline.steps) {
    inputs.insert(inputs.end(), step.input_paths.begin(), step.input_paths.end());
    outputs.insert(outputs.end(), step.output_paths.begin(), step.output_paths.end());
  }
  if (fs::is_directory(path)) refuse("{}: {} is a folder; name a file", option, path.string());
  if (const auto problem = output_problem(path, inputs, outputs)) refuse("{}: {}", option, *problem);
}

}  // namespace kiln
