// An operation that needs several passes, such as a range before a histogram, names in its manifest the
// operations that make its further inputs. Their steps are implied: nobody writes them.
#pragma once

#include <optional>

#include "pipeline/pipeline.hpp"

namespace kiln {

/// Plans the step at `index`, whose parameters and inputs are read, after inserting before it the steps that
/// it implies. No later step may be connected yet. Returns its new index; mistakes go to `diagnostics`.
int plan_with_implied_steps(Pipeline& pipeline, int index, const std::optional<Target>& target,
                            Diagnostics& diagnostics);

}  // namespace kiln
