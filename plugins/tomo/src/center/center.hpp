#pragma once

#include <kiln/plan.hpp>

namespace kiln::tomo {

Plan plan_center(Step& step);

}  // namespace kiln::tomo
