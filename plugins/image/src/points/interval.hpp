// The values that an integer can take, from which follows a type in which it cannot overflow.
#pragma once

#include <initializer_list>
#include <kiln/dtype.hpp>

namespace kiln::image::points {

/// A long double holds every 64-bit integer.
struct Interval {
  long double low = 0;
  long double high = 0;

  /// Of bool or an integer type.
  static Interval of(DType dtype);
  static Interval around(std::initializer_list<long double> values);

  [[nodiscard]] Interval joined(Interval other) const;
  [[nodiscard]] long double magnitude() const;
  [[nodiscard]] bool fits(DType dtype) const;
  /// What is left of it when values stop at the type's limits.
  [[nodiscard]] Interval held_in(DType dtype) const;
  /// The narrowest integer type that holds it, else one of 64 bits.
  [[nodiscard]] DType stored_type() const;
  /// The same among the types that kernels compute in, which have 32 bits or more.
  [[nodiscard]] DType working_type() const;
};

}  // namespace kiln::image::points
