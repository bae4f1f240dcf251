#include "points/interval.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::image::points {
namespace {

DType first_that_holds(Interval interval, std::initializer_list<DType> types) {
  for (const DType type : types) {
    if (interval.fits(type)) return type;
  }
  return interval.low < 0 ? DType::int64 : DType::uint64;
}

}  // namespace

Interval Interval::of(DType dtype) {
  if (dtype == DType::boolean) return {0, 1};
  const long double count = std::ldexp(1.0L, static_cast<int>(8 * size_of(dtype)));
  return name_of(dtype).starts_with('u') ? Interval{0, count - 1} : Interval{-count / 2, count / 2 - 1};
}

Interval Interval::around(std::initializer_list<long double> values) {
  return {std::min(values), std::max(values)};
}

Interval Interval::joined(Interval other) const { return around({low, high, other.low, other.high}); }

long double Interval::magnitude() const { return std::max(-low, high); }

bool Interval::fits(DType dtype) const { return low >= of(dtype).low && high <= of(dtype).high; }

Interval Interval::held_in(DType dtype) const {
  const Interval limits = of(dtype);
  return {std::clamp(low, limits.low, limits.high), std::clamp(high, limits.low, limits.high)};
}

DType Interval::stored_type() const {
  using enum DType;
  return first_that_holds(*this, {uint8, int8, uint16, int16, uint32, int32, int64});
}

DType Interval::working_type() const { return first_that_holds(*this, {DType::int32, DType::int64}); }

}  // namespace kiln::image::points
