// Arithmetic and conversions with a stated rounding: _rn to nearest, _rz to zero, _ru up and _rd down.
#pragma once

namespace kiln::cpu {

/// Keeps the compiler from fusing the operation that made `value` with the one that uses it.
template <class Real>
Real unfused(Real value) {
  const volatile Real kept = value;
  return kept;
}

/// The least float that is not below the exact sum of two doubles.
inline float sum_ru(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  const double lost = (a - (sum - b_part)) + (b - b_part);
  const float nearest = static_cast<float>(sum);
  const bool is_below = sum - nearest + lost > 0;
  return is_below ? __int_as_float(__float_as_int(nearest) + (signbit(nearest) ? -1 : 1)) : nearest;
}
inline float sum_rd(double a, double b) { return -sum_ru(-a, -b); }
inline float sum_rz(double a, double b) { return a + b > 0 ? sum_rd(a, b) : sum_ru(a, b); }

// A product of floats is exact in double, and a quotient or root equals a float there only if it is exact.
inline float round_ru(double x) { return sum_ru(x, -0.0); }
inline float round_rd(double x) { return -round_ru(-x); }
inline float round_rz(double x) { return x > 0 ? round_rd(x) : round_ru(x); }

/// A whole number as an integer, saturated. As on the GPU, NaN gives 0 only from float to 32 bits.
template <class Integer, class Real>
Integer saturate(Real x) {
  constexpr bool is_signed = Integer(-1) < 0;
  constexpr Integer top_bit = Integer(1) << (8 * sizeof(Integer) - 1);
  constexpr Integer lowest = is_signed ? top_bit : 0;
  constexpr Integer highest = ~lowest;
  if (x != x) return sizeof(Real) == 4 && sizeof(Integer) == 4 ? 0 : top_bit;
  return x <= Real(lowest) ? lowest : x >= Real(highest) ? highest : static_cast<Integer>(x);
}

// These have no branches, so that loops over them are vectorised.
inline float half_to_float(uint16_t bits) {
  const unsigned magnitude = bits & 0x7fff;
  const unsigned rebased = (magnitude << 13) + ((magnitude >= 0x7c00 ? 224 : 112) << 23);
  const unsigned subnormal = __float_as_uint(static_cast<int>(magnitude) * 0x1p-24f);
  return __uint_as_float((magnitude < 0x400 ? subnormal : rebased) | (bits & 0x8000u) << 16);
}

inline uint16_t float_to_half(float value) {
  const unsigned magnitude = __float_as_uint(value) & 0x7fffffff;
  // The floats just above a half are spaced as the subnormal halves are, so the addition does the rounding.
  const unsigned subnormal = __float_as_uint(__uint_as_float(magnitude) + 0.5f) - __float_as_uint(0.5f);
  const unsigned normal = (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  const unsigned rounded = magnitude < (113 << 23) ? subnormal : min(normal, 0x7c00u);
  return value != value ? 0x7fff : rounded | (__float_as_uint(value) >> 16 & 0x8000);
}

}  // namespace kiln::cpu

#define KILN_NEAREST(prefix, Real)                                                                     \
  inline Real prefix##add_rn(Real a, Real b) { return kiln::cpu::unfused(a) + kiln::cpu::unfused(b); } \
  inline Real prefix##sub_rn(Real a, Real b) { return kiln::cpu::unfused(a) - kiln::cpu::unfused(b); } \
  inline Real prefix##mul_rn(Real a, Real b) { return kiln::cpu::unfused(a * b); }                     \
  inline Real prefix##div_rn(Real a, Real b) { return a / b; }                                         \
  inline Real prefix##rcp_rn(Real x) { return 1 / x; }                                                 \
  inline Real prefix##sqrt_rn(Real x) { return sqrt(x); }

#define KILN_DIRECTED(mode)                                                                               \
  inline float __fadd_##mode(float a, float b) { return kiln::cpu::sum_##mode(a, b); }                    \
  inline float __fsub_##mode(float a, float b) { return kiln::cpu::sum_##mode(a, -b); }                   \
  inline float __fmaf_##mode(float a, float b, float c) { return kiln::cpu::sum_##mode(1.0 * a * b, c); } \
  inline float __fmul_##mode(float a, float b) { return kiln::cpu::round_##mode(1.0 * a * b); }           \
  inline float __fdiv_##mode(float a, float b) { return kiln::cpu::round_##mode(1.0 * a / b); }           \
  inline float __frcp_##mode(float x) { return kiln::cpu::round_##mode(1.0 / x); }                        \
  inline float __fsqrt_##mode(float x) { return kiln::cpu::round_##mode(sqrt(1.0 * x)); }                 \
  inline float __double2float_##mode(double x) { return kiln::cpu::round_##mode(x); }                     \
  inline float __int2float_##mode(int x) { return kiln::cpu::round_##mode(x); }                           \
  inline float __uint2float_##mode(unsigned x) { return kiln::cpu::round_##mode(x); }

#define KILN_CONVERT(name, Integer, Real)                                            \
  inline Integer name##_rn(Real x) { return kiln::cpu::saturate<Integer>(rint(x)); } \
  inline Integer name##_rz(Real x) { return kiln::cpu::saturate<Integer>(x); }       \
  inline Integer name##_ru(Real x) { return kiln::cpu::saturate<Integer>(ceil(x)); } \
  inline Integer name##_rd(Real x) { return kiln::cpu::saturate<Integer>(floor(x)); }

KILN_NEAREST(__f, float)
KILN_NEAREST(__d, double)
KILN_DIRECTED(rz)
KILN_DIRECTED(ru)
KILN_DIRECTED(rd)
KILN_CONVERT(__float2int, int, float)
KILN_CONVERT(__float2uint, unsigned, float)
KILN_CONVERT(__float2ll, long long, float)
KILN_CONVERT(__float2ull, unsigned long long, float)
KILN_CONVERT(__double2int, int, double)
KILN_CONVERT(__double2uint, unsigned, double)
KILN_CONVERT(__double2ll, long long, double)
KILN_CONVERT(__double2ull, unsigned long long, double)

inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
inline float __frsqrt_rn(float x) { return rsqrt(static_cast<double>(x)); }
inline float __double2float_rn(double x) { return x; }
inline float __int2float_rn(int x) { return x; }
inline float __uint2float_rn(unsigned x) { return x; }
inline float __ll2float_rn(long long x) { return x; }
inline float __ull2float_rn(unsigned long long x) { return x; }
inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }
inline double __ll2double_rn(long long x) { return x; }
inline double __ull2double_rn(unsigned long long x) { return x; }
