#pragma once

#include <kiln/plan.hpp>

namespace kiln::genetics {

Plan plan_statistics(Step& step);

}  // namespace kiln::genetics
