#pragma once

#include <kiln/plan.hpp>

namespace kiln::tract {

Plan plan_brain_mask(Step& step);
Plan plan_tensor(Step& step);
Plan plan_qball(Step& step);
Plan plan_csd(Step& step);

}  // namespace kiln::tract
