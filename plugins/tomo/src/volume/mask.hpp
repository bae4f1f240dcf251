#pragma once

#include <kiln/plan.hpp>
#include <optional>

namespace kiln::tomo {

/// Gives one value to the pixels whose middles lie outside a circle about the middle of their slice.
struct CircularMask {
  double fraction = 1;  ///< Of the radius.
  float value = 0;

  /// Reads the parameters `mask` and `mask_value` and, if they ask for a mask, declares the job `mask`.
  static std::optional<CircularMask> declare(Step& step);

  [[nodiscard]] double radius(double side) const { return fraction * side / 2; }
  /// Tells later steps which value is no measurement.
  void note(ArraySpec& volume) const;
  /// `from` may be `to`.
  void apply(Context& context, const ArrayView& from, const ArrayView& to, double radius) const;
};

/// The value that a mask has put in the volume; NaN, which equals nothing, if there is none.
float masked_value(const ArraySpec& volume);

}  // namespace kiln::tomo
