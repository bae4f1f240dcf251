#pragma once

#include <kiln/plan.hpp>

#include "kernels/sampling/records.cuh"

namespace kiln::genetics {

using ::genetics::Distribution;

Plan plan_draws(Step& step, Distribution distribution);
template <Distribution Chosen>
Plan plan_draws(Step& step) {
  return plan_draws(step, Chosen);
}

Plan plan_metropolis(Step& step);
Plan plan_fit_sfs(Step& step);

}  // namespace kiln::genetics
