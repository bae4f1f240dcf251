// Filters that work along one axis after another.
#pragma once

#include <vector>

#include "smooth/setting.hpp"

namespace kiln::image::smooth {

/// Of `n` weights, number `k` multiplies the item `k - n / 2` places on. They are even or odd about their
/// middle.
using Taps = std::vector<double>;
/// For each axis of the image.
using Filter = std::vector<Taps>;

/// How several terms become one result.
enum class Total { sum, magnitude };

/// A filter; or the total of a term for each derived axis, in which that axis takes the derivative's taps.
struct Formula {
  Filter filter;
  Filter derivative = {};  ///< With as many taps as `filter` along each axis.
  std::vector<int> derived = {};
  Total total = Total::sum;

  [[nodiscard]] std::vector<Filter> terms() const;
};

Plan plan_separable(Step& step, const Setting& setting, Formula formula);

}  // namespace kiln::image::smooth
