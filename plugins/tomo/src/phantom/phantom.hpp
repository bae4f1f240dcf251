#pragma once

#include <kiln/plan.hpp>

namespace kiln::tomo {

Plan plan_phantom(Step& step);
Plan plan_phantom_sinogram(Step& step);
Plan plan_phantom_volume(Step& step);

}  // namespace kiln::tomo
