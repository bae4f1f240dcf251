#pragma once

#include <kiln/plan.hpp>

namespace kiln::tomo {

Plan plan_crop(Step& step);
Plan plan_bin(Step& step);

}  // namespace kiln::tomo
