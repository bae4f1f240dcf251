#pragma once

#include <kiln/plan.hpp>

namespace kiln::tomo {

Plan plan_filter(Step& step);

}  // namespace kiln::tomo
