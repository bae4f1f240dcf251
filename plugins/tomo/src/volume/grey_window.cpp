#include "volume/grey_window.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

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
  const Value& given = step.param(name);
  if (given.is_null()) return std::nullopt;
  const Value::List& ends = given.as_list();
  if (ends.size() != 2 || !(ends[0].as_number() < ends[1].as_number())) {
    step.refuse_param(name,
                      fmt::format("expected [low, high], the smaller first, not {}", given.to_string()));
  }
  return GreyWindow{ends[0].as_number(), ends[1].as_number()};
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
