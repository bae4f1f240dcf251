#pragma once

#include <span>

#include "pipeline/run_state.hpp"

namespace kiln {

/// Has what the first of these passes keeps wait on the device, where only device steps use it and it leaves
/// them all the memory that they were sized for. Sets that pass's `resident`.
void keep_on_device(std::span<Pass> passes, RunState& state);

}  // namespace kiln
