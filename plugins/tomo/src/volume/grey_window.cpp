#include "volume/grey_window.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kiln/params.hpp"

namespace kiln::tomo {
namespace {

/// Interpolates between the two nearest values, as NumPy does.
double percentile_of(std::vector<float>& values, double percent) {
  const double place = percent / 100 * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::nth_element(values.begin(), below, values.end());
  const double above = below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(double{*below}, above, place - std::floor(place));
}

}  // namespace

std::optional<GreyWindow> GreyWindow::read(const Step& step, std::string_view name) {
  if (!step.has_param(name)) return std::nullopt;
  const auto [low, high] = rising_pair_param(step, name);
  return GreyWindow{low, high};
}

GreyWindow GreyWindow::of_percentiles(std::vector<float> values, const GreyWindow& percentiles) {
  if (values.empty()) return {};
  for (const GreyWindow& ends : {percentiles, GreyWindow{0, 100}}) {
    const GreyWindow window{percentile_of(values, ends.low), percentile_of(values, ends.high)};
    if (window.low < window.high) return window;
  }
  return {values[0], values[0] + std::max(1.0, std::abs(double{values[0]}))};
}

}  // namespace kiln::tomo
