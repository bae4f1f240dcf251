#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/run.hpp"
#include "tune/station.hpp"
#include "tune/sweep.hpp"

namespace kiln::tune {

struct Options {
  std::vector<std::string> steps = {};  ///< By id; none for all.
  std::vector<std::string> jobs = {};   ///< By name; none for all that are not negligible.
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
  std::vector<std::string> members = {};  ///< The stations' names.
  std::vector<Sweep> sweeps = {};
};

/// The steps that the options leave more than one variant to try. Refuses names of what cannot be tuned.
std::vector<int> steps_to_tune(const Pipeline& pipeline, const Options& options, const Target& target);

/// Sweeps the steps' jobs one at a time, and stores each winner. The variants are shared out among the
/// stations, which must be one product. The first is on `device`, whose target must be the request's.
Results tune_pipeline(Engine& engine, PipelineRequest request, Device& device, Stations& stations,
                      const Options& options);

}  // namespace kiln::tune
