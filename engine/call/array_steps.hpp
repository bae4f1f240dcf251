// Steps that stand for a caller's arrays in a pipeline, as readers and writers do for files.
#pragma once

#include <string>
#include <string_view>

#include "call/call.hpp"

namespace kiln {

/// The name of their one port.
constexpr std::string_view array_port = "array";

// A run's record files each under `plugin`.
PlannedStep source_step(Plugin* plugin, const std::string& id, const ArraySpec& spec, const CallArray& array);
PlannedStep sink_step(Plugin* plugin, const PortId& from, const ArraySpec& spec, const CallArray& array);
PlannedStep sink_step(Plugin* plugin, const PortId& from, const ArraySpec& spec, RaggedResult& result);

}  // namespace kiln
