#pragma once

#include <vector>

#include "pipeline/run_state.hpp"

namespace kiln {

/// Runs the passes that the logbook does not have as done, and again those whose arrays are needed but lost.
/// A pass that runs out of memory goes on with smaller slabs. Every member of the crew must call this.
void run_passes(const std::vector<Pass>& passes, RunState& state);

}  // namespace kiln
