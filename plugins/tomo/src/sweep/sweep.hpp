#pragma once

#include <kiln/plan.hpp>

namespace kiln::tomo {

Plan plan_center_sweep(Step& step);

}  // namespace kiln::tomo
