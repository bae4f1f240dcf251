#pragma once

#include <kiln/plan.hpp>

namespace kiln::genetics {

Plan plan_simulate(Step& step);
Plan plan_random_founders(Step& step);
Plan plan_write_records(Step& step);
Plan plan_plot_series(Step& step);

}  // namespace kiln::genetics
