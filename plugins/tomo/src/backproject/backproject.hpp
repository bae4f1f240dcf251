#pragma once

#include <kiln/plan.hpp>

namespace kiln::tomo {

Plan plan_backproject(Step& step);
Plan plan_fbp(Step& step);

}  // namespace kiln::tomo
