#pragma once

#include <kiln/plan.hpp>

namespace kiln::tomo {

Plan plan_paganin(Step& step);

}  // namespace kiln::tomo
