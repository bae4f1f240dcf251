#pragma once

#include <optional>

#include "pipeline/run_state.hpp"

namespace kiln {

/// What the lead has when a pass is done.
struct PassOutcome {
  PassReport report;
  Snapshots results;
  std::int64_t first_item;
};

/// Runs the pass on the crew, all of whose members must call this, from the logbook's checkpoint if that is
/// in it. With a pass that is only `repeated`, to make its stores again, nothing is recorded.
PassOutcome attempt_pass(const Pass& pass, bool is_repeated, RunState& state);

}  // namespace kiln
