#pragma once

#include <map>
#include <memory>
#include <vector>

#include "pipeline/engine.hpp"
#include "pipeline/pass.hpp"
#include "pipeline/step_runner.hpp"
#include "pipeline/store.hpp"

namespace kiln {

/// What the passes of one run share.
struct RunState {
  Engine& engine;
  Device& device;
  const Pipeline& pipeline;
  bool device_is_host;
  bool poison;
  Report report = {};
  std::vector<LoadedKernels> kernels = {};  ///< By step.
  std::map<PortId, std::unique_ptr<Store>> stores = {};
  std::map<PortId, RaggedStore> ragged_stores = {};
  StagedOutputs outputs = {};
};

/// Streams the pass, with a thread for each stage. The stores that it reads and keeps must exist.
void run_pass(const Pass& pass, RunState& state);

}  // namespace kiln
