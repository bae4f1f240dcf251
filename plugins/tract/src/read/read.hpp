#pragma once

#include <kiln/plan.hpp>

namespace kiln::tract {

Plan plan_read(Step& step);

}  // namespace kiln::tract
