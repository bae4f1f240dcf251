// A swept parameter makes a copy of its step, and of every step that follows from it, for each value.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/pipeline.hpp"

namespace kiln {

struct ParameterSweep {
  struct Choice {
    std::string label;  ///< For ids and file names.
    Value value;
    std::vector<std::filesystem::path> input_paths;
  };

  std::string step;
  std::string parameter;
  Location where;
  std::vector<Choice> choices;
};

/// Short, distinct and safe in a file name: the values as they were written, or else their numbers from 1.
std::vector<std::string> labels_of(const std::vector<Node>& values, bool are_paths);

/// "volume.nii.gz" becomes "volume_sigma=2.nii.gz".
std::filesystem::path with_suffix(const std::filesystem::path& path, const std::string& suffix);

/// Takes a pipeline that was planned with the first value of each sweep, and is not yet fused.
void expand_sweeps(Pipeline& pipeline, const std::vector<ParameterSweep>& sweeps,
                   const std::optional<Target>& target, Diagnostics& diagnostics);

}  // namespace kiln
