#pragma once

#include "call/call.hpp"

namespace kiln {

/// The steps of `CallPlan::pipeline`. Refuses with every mistake that it finds.
Pipeline plan_call(const CallRequest& request, Registry::Found found, const Target& target,
                   const FindTuned& find_tuned);

}  // namespace kiln
