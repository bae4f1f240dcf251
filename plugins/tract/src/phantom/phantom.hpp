#pragma once

#include <kiln/plan.hpp>

namespace kiln::tract {

Plan plan_phantom(Step& step);

}  // namespace kiln::tract
