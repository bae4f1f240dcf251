#pragma once

#include <kiln/plan.hpp>

namespace kiln::genetics {

Plan plan_ridge(Step& step);

}  // namespace kiln::genetics
