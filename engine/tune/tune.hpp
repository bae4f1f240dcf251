#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/run.hpp"
#include "tune/sweep.hpp"

namespace kiln::tune {

struct Options {
  std::vector<std::string> steps = {};  ///< By id; none for all.
  /// For all sweeps together. Unset, a small space is swept whole and a large one gets a minute.
  std::optional<double> budget_seconds = {};
  double timeout_seconds = 10;
  std::size_t memory = 0;  ///< Sizes the slabs, as in a run.
  /// Hears of each sweep as it ends.
  std::function<void(const Sweep&)> on_sweep = {};
};

struct Results {
  std::string pipeline;
  std::string device;
  std::string compiler;
  std::vector<Sweep> sweeps = {};
};

/// Of the named steps, or of all, those with more than one variant to try. Refuses ids of steps without
/// kernels.
std::vector<int> steps_to_tune(const Pipeline& pipeline, const std::vector<std::string>& ids,
                               const Target& target);

/// Sweeps the steps' jobs one at a time, and stores each winner. The request's target must be the device's.
Results tune_pipeline(Engine& engine, PipelineRequest request, Device& device, const Options& options);

}  // namespace kiln::tune
