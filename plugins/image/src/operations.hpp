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
Plan plan_label_parts(Step& step);
Plan plan_label(Step& step);
Plan plan_regions(Step& step);
Plan plan_crop(Step& step);
Plan plan_pad(Step& step);
Plan plan_bin(Step& step);
Plan plan_resize(Step& step);
Plan plan_transpose(Step& step);

Plan plan_median(Step& step);
Plan plan_erode(Step& step);
Plan plan_dilate(Step& step);
Plan plan_open(Step& step);
Plan plan_close(Step& step);
Plan plan_white_tophat(Step& step);
Plan plan_black_tophat(Step& step);
Plan plan_morphological_gradient(Step& step);

Plan plan_gaussian(Step& step);
Plan plan_uniform(Step& step);
Plan plan_gradient(Step& step);
Plan plan_laplace(Step& step);

}  // namespace kiln::image
