// Cutting values into the digits of moments.cuh.
#pragma once

#include "elements.cuh"
#include "moments.cuh"

namespace image::measure {

/// The lowest level that holds a finite value. Short integers all take the one whose first digits are whole.
template <class Element>
__device__ __forceinline__ int level_of(double value) {
  if constexpr (is_short_integer<Element>) return 32;
  return (static_cast<int>(__double_as_longlong(value) >> 52 & 0x7ff) + 18) / digit_bits;
}

/// What 1 is in the first digit of the short integers' sum.
constexpr long long whole_unit = 65536;

__device__ __forceinline__ double scale_of_level(int level) { return ldexp(1.0, -exponent_of_level(level)); }

// Adding `rounder` leaves a digit in the last bits of the sum.
template <int count>
__device__ __forceinline__ void add_digits(long long* digits, double rest) {
  double rounder = 0x1.8p20;
#pragma unroll
  for (int i = 0; i < count; ++i, rounder *= 0x1p-32) {
    const double rounded = __dadd_rn(rest, rounder);
    digits[i] += __double_as_longlong(rounded) - __double_as_longlong(rounder);
    rest -= rounded - rounder;
  }
}

/// The digits that are used: they reach at least 62 bits below the largest term, or 95 for a wide type.
template <class Element>
constexpr int sum_digits_of = is_short_integer<Element> ? 1
                              : is_float<Element>       ? 3
                                                        : sum_digits;
template <class Element>
constexpr int square_digits_of = is_short_integer<Element> ? 1
                                 : is_float<Element>       ? 4
                                                           : square_digits;

/// Adds a finite value that the level holds.
template <class Element, class Value>
__device__ __forceinline__ void add_term(Moments<long long>& moments, Value value, double scale) {
  if constexpr (is_short_integer<Element>) {
    const int whole = value;
    moments.sum[0] += whole * whole_unit;
    moments.squares[0] += static_cast<long long>(whole) * whole;
  } else {
    const double scaled = __dmul_rn(static_cast<double>(value), scale);
    const double square = __dmul_rn(scaled, scaled);
    add_digits<sum_digits_of<Element>>(moments.sum, scaled);
    add_digits<square_digits_of<Element>>(moments.squares, square);
    if constexpr (!is_float<Element>)
      add_digits<square_digits>(moments.squares, fma(scaled, scaled, -square));
  }
}

}  // namespace image::measure
