#pragma once

#include <kiln/plan.hpp>

namespace kiln::image {

Plan plan_range(Step& step);
Plan plan_histogram(Step& step);
Plan plan_otsu_threshold(Step& step);
Plan plan_otsu(Step& step);
Plan plan_expression(Step& step);
Plan plan_convert(Step& step);
Plan plan_rescale(Step& step);
Plan plan_threshold(Step& step);

}  // namespace kiln::image
