// A logarithm and an exponential with the same bits on every device, which the math libraries do not promise.
//
// Sums, quotients, square roots and `fma` of doubles are rounded alike everywhere. A product is not, since a
// compiler may fuse it with a sum; `__dmul_rn` forbids that.
#pragma once

namespace kiln::portable {
namespace detail {

// ln 2 in two parts; the first has so few bits that its product with an exponent is exact.
constexpr double ln2_high = 0x1.62e42feep-1;
constexpr double ln2_low = 0x1.a39ef35793c76p-33;

/// atanh(x) - x, for |x| up to 0.172.
__device__ inline double atanh_excess(double x) {
  const double square = __dmul_rn(x, x);
  double sum = 0;
#pragma unroll
  for (int power = 21; power >= 3; power -= 2) sum = fma(sum, square, 1.0 / power);
  return __dmul_rn(__dmul_rn(sum, square), x);
}

}  // namespace detail

/// Within 3 units in the last place. -infinity for 0, and NaN below.
__device__ inline double log(double x) {
  if (!(x > 0)) return x == 0 ? -INFINITY : NAN;
  if (x > DBL_MAX) return x;
  const bool is_subnormal = x < DBL_MIN;
  const int64_t bits = __double_as_longlong(is_subnormal ? x * 0x1p54 : x);
  const int64_t shift = (bits - __double_as_longlong(M_SQRT1_2)) >> 52;
  const double near_one = __longlong_as_double(bits - shift * (1LL << 52));
  const auto exponent = static_cast<double>(static_cast<int>(shift) - (is_subnormal ? 54 : 0));
  const double ratio = (near_one - 1) / (near_one + 1);
  const double small_part = fma(exponent, detail::ln2_low, 2 * detail::atanh_excess(ratio));
  return fma(exponent, detail::ln2_high, fma(2.0, ratio, small_part));
}

/// Within 2 units in the last place, and exactly 1 for 0.
__device__ inline double exp(double x) {
  if (x < -746) return 0;
  if (!(x < 710)) return x + INFINITY;
  const double exponent = rint(__dmul_rn(x, M_LOG2E));
  const double rest = fma(-exponent, detail::ln2_low, fma(-exponent, detail::ln2_high, x));
  double sum = 0;
  double factorial = 6227020800;  // 13!
#pragma unroll
  for (int power = 13; power >= 1; --power) {
    sum = fma(sum, rest, 1 / factorial);
    factorial /= power;
  }
  // Two factors, since 2 to the exponent may not be a normal number.
  const auto two_to = [](int power) { return __longlong_as_double((power + 1023LL) << 52); };
  const int whole = static_cast<int>(exponent);
  return __dmul_rn(fma(sum, rest, 1.0) * two_to(whole / 2), two_to(whole - whole / 2));
}

}  // namespace kiln::portable
