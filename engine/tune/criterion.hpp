#pragma once

#include <optional>

#include "plugin/variant.hpp"

namespace kiln::tune {

/// How close to the reference's outputs a variant must come.
struct Criterion {
  double tolerance = 0;  ///< Relative L2.
  bool is_bitwise = false;
  bool integers_are_bitwise = false;
  /// Set where ragged outputs are compared by their statistics, and not element by element.
  std::optional<double> statistical_tolerance = {};

  [[nodiscard]] bool wants_equality(DType dtype) const {
    return is_bitwise || (integers_are_bitwise && !is_floating(dtype) && !is_complex(dtype));
  }
};

/// The tolerance of a class.
double bound_of(Accuracy accuracy);

/// From the variant's class and its kernel's `tolerance` and `verify`, within the class that the step asks
/// for.
Criterion criterion_for(const Variant& variant, Accuracy asked);

}  // namespace kiln::tune
