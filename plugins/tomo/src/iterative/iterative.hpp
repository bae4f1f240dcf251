#pragma once

#include <kiln/plan.hpp>

namespace kiln::tomo {

Plan plan_iterative(Step& step);

}  // namespace kiln::tomo
