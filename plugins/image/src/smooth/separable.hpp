// Filters that work along one axis after another.
#pragma once

#include <vector>

#include "smooth/setting.hpp"

namespace kiln::image::smooth {

/// Of `n` weights, number `k` multiplies the item `k - n / 2` places on.
using Taps = std::vector<double>;
/// For each axis of the image.
using Filter = std::vector<Taps>;

/// How the results of several filters become one.
enum class Total { sum, magnitude };

/// Along each axis, all filters have the same number of taps.
Plan plan_separable(Step& step, const Setting& setting, std::vector<Filter> filters,
                    Total total = Total::sum);

}  // namespace kiln::image::smooth
