#pragma once

#include "call/call.hpp"

namespace kiln {

/// Runs a call as a pipeline whose ends are the caller's arrays. It always waits for the device.
CallResult run_streamed(const CallPlan& plan, const CallArguments& arguments);

}  // namespace kiln
