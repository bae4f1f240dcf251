#pragma once

#include <kiln/plan.hpp>

namespace kiln::tomo {

Plan plan_flat_field(Step& step);
Plan plan_minus_log(Step& step);

}  // namespace kiln::tomo
