#pragma once

#include "call/call.hpp"

namespace kiln {

/// The steps of `CallPlan::pipeline`. Refuses with every mistake that it finds.
Pipeline plan_call(const CallRequest& request, Registry::Found found, const Target& target,
                   const FindTuned& find_tuned);

/// The planner and the executor name the step in their messages, but whoever calls has written none.
std::string without_the_id(std::string message, const StepSpec& step);

}  // namespace kiln
