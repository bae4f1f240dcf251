#pragma once

#include "kiln/plan.hpp"

namespace kiln::tomo {

Plan plan_read(Step& step);
Plan plan_read_sinogram(Step& step);

}  // namespace kiln::tomo
