// The quick way to run a call: each step takes its arrays whole, on the caller's stream and thread.
#pragma once

#include <cstddef>

#include "call/call.hpp"

namespace kiln {

/// False where steps need slabs or a sample, write files, or would not fit.
bool can_run_whole(const CallPlan& plan);
CallResult run_whole(const CallPlan& plan, const CallArguments& arguments);

/// Whether an input shares memory with an output.
bool is_overwritten(const CallPlan& plan, const CallArguments& arguments, std::size_t input);

}  // namespace kiln
