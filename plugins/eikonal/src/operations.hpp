#pragma once

#include <kiln/plan.hpp>

namespace kiln::eikonal {

Plan plan_model(Step& step);
Plan plan_travel_time(Step& step);
Plan plan_distance(Step& step);
Plan plan_segment(Step& step);
Plan plan_arrivals(Step& step);
Plan plan_rays(Step& step);
Plan plan_write_arrivals(Step& step);
Plan plan_write_rays(Step& step);
Plan plan_preview(Step& step);

}  // namespace kiln::eikonal
