#pragma once

#include <string>
#include <vector>

#include "pipeline/resume/logbook.hpp"
#include "pipeline/run.hpp"
#include "pipeline/share/pass_link.hpp"
#include "pipeline/step_runner.hpp"
#include "pipeline/stores.hpp"

namespace kiln {

/// What the passes of one run share, on one member of its crew.
struct RunState {
  Engine& engine;
  Device& device;
  Crew& crew;
  const Pipeline& pipeline;
  const RunOptions& options;
  const Budget& budget;
  Workspace& workspace;
  Logbook& logbook;
  Stores& stores;
  Report report = {};
  std::vector<LoadedKernels> kernels = {};  ///< By step.
};

/// What the stages of one attempt at a pass share.
struct Attempt {
  RunState& state;
  PassLink& link;
  const Snapshots& earlier;   ///< At the checkpoint from which it starts; only on the lead.
  std::int64_t mark_spacing;  ///< The items of one turn of slabs; 0 if it has no checkpoints.
};

}  // namespace kiln
