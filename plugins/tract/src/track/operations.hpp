#pragma once

#include <kiln/plan.hpp>

namespace kiln::tract::track {

Plan plan_bootstrap(Step& step);
Plan plan_track(Step& step);
Plan plan_bootstrap_step(Step& step);

}  // namespace kiln::tract::track
