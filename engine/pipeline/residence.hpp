#pragma once

#include <map>

#include "pipeline/run_state.hpp"

namespace kiln {

/// For each array that waits between the passes of one list, the last of them to read it.
using LastReaders = std::map<PortId, const Pass*>;

/// Has what the pass keeps wait on the device, where only device steps use it and it leaves them all the
/// memory that they were sized for. Sets the pass's `resident`.
void keep_on_device(Pass& pass, const LastReaders& last_readers, RunState& state);

}  // namespace kiln
