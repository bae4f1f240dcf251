#pragma once

#include <kiln/plan.hpp>

namespace kiln::tomo {

Plan plan_outliers(Step& step);
Plan plan_stripes(Step& step);

}  // namespace kiln::tomo
