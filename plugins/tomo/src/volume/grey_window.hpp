#pragma once

#include <kiln/plan.hpp>
#include <optional>
#include <string_view>
#include <vector>

namespace kiln::tomo {

/// The values, or the percentiles, that become black and white.
struct GreyWindow {
  double low = 0;
  double high = 1;

  /// A parameter of the form [low, high], if it is set.
  static std::optional<GreyWindow> read(const Step& step, std::string_view name);
  /// Between two percentiles of finite `values`. If those are equal it spans all values, and it is never
  /// empty.
  static GreyWindow of_percentiles(std::vector<float> values, const GreyWindow& percentiles);

  [[nodiscard]] Value as_value() const { return Value::List{low, high}; }
};

}  // namespace kiln::tomo
