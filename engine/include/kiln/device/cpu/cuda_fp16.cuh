// What `#include <cuda_fp16.h>` gives on the CPU: the common part of the toolkit's header.
//
// Arithmetic goes through float, which is wide enough that rounding twice changes no sum, product or
// quotient.
#pragma once

struct __half {
  uint16_t bits;

  __half() = default;
  template <class Number>
  requires(!__is_class(Number)) __half(Number value) {
    // Rounding a double to the neighbour with an odd last bit keeps the second rounding correct.
    const float low = __double2float_rz(value);
    bits =
        kiln::cpu::float_to_half(__int_as_float(__float_as_int(low) | (low != static_cast<double>(value))));
  }
  __half(float value) : bits(kiln::cpu::float_to_half(value)) {}
  operator float() const { return kiln::cpu::half_to_float(bits); }
};

struct alignas(4) __half2 {
  __half x, y;
};

using half = __half;
using half2 = __half2;

inline float __half2float(__half h) { return h; }
inline __half __float2half(float value) { return value; }
inline __half __float2half_rn(float value) { return value; }
inline __half __double2half(double value) { return value; }
inline __half __int2half_rn(int value) { return value; }
inline __half __uint2half_rn(unsigned value) { return value; }
inline int __half2int_rn(__half h) { return __float2int_rn(h); }
inline int __half2int_rz(__half h) { return __float2int_rz(h); }
inline int __half2int_ru(__half h) { return __float2int_ru(h); }
inline int __half2int_rd(__half h) { return __float2int_rd(h); }
inline unsigned short __half_as_ushort(__half h) { return h.bits; }
inline short __half_as_short(__half h) { return h.bits; }
inline __half __ushort_as_half(unsigned short bits) { return __builtin_bit_cast(__half, bits); }
inline __half __short_as_half(short bits) { return __builtin_bit_cast(__half, bits); }

inline __half2 make_half2(__half low, __half high) { return {low, high}; }
inline __half2 __halves2half2(__half low, __half high) { return {low, high}; }
inline __half2 __half2half2(__half h) { return {h, h}; }
inline __half2 __float2half2_rn(float value) { return {value, value}; }
inline __half2 __floats2half2_rn(float low, float high) { return {low, high}; }
inline __half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
inline float2 __half22float2(__half2 h) { return {h.x, h.y}; }
inline float __low2float(__half2 h) { return h.x; }
inline float __high2float(__half2 h) { return h.y; }
inline __half __low2half(__half2 h) { return h.x; }
inline __half __high2half(__half2 h) { return h.y; }
inline __half2 __low2half2(__half2 h) { return {h.x, h.x}; }
inline __half2 __high2half2(__half2 h) { return {h.y, h.y}; }
inline __half2 __lowhigh2highlow(__half2 h) { return {h.y, h.x}; }
inline __half2 __lows2half2(__half2 a, __half2 b) { return {a.x, b.x}; }
inline __half2 __highs2half2(__half2 a, __half2 b) { return {a.y, b.y}; }

#define KILN_HALF_ARITHMETIC(name, sign)                                                      \
  inline __half operator sign(__half a, __half b) { return float(a) sign float(b); }          \
  inline __half2 operator sign(__half2 a, __half2 b) { return {a.x sign b.x, a.y sign b.y}; } \
  inline __half& operator sign##=(__half& a, __half b) { return a = a sign b; }               \
  inline __half2& operator sign##=(__half2& a, __half2 b) { return a = a sign b; }            \
  inline __half __h##name(__half a, __half b) { return a sign b; }                            \
  inline __half __h##name##_sat(__half a, __half b) { return __saturatef(a sign b); }         \
  inline __half2 __h##name##2(__half2 a, __half2 b) { return a sign b; }                      \
  inline __half2 __h##name##2_sat(__half2 a, __half2 b) {                                     \
    return {__h##name##_sat(a.x, b.x), __h##name##_sat(a.y, b.y)};                            \
  }
KILN_HALF_ARITHMETIC(add, +)
KILN_HALF_ARITHMETIC(sub, -)
KILN_HALF_ARITHMETIC(mul, *)
KILN_HALF_ARITHMETIC(div, /)
inline __half2 __h2div(__half2 a, __half2 b) { return a / b; }

inline __half operator-(__half h) { return -float(h); }
inline __half2 operator-(__half2 h) { return {-h.x, -h.y}; }
inline __half __hneg(__half h) { return -h; }
inline __half2 __hneg2(__half2 h) { return -h; }
inline __half __habs(__half h) { return fabsf(h); }
inline __half2 __habs2(__half2 h) { return {__habs(h.x), __habs(h.y)}; }
inline __half __hmin(__half a, __half b) { return fminf(a, b); }
inline __half __hmax(__half a, __half b) { return fmaxf(a, b); }
inline __half2 __hmin2(__half2 a, __half2 b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; }
inline __half2 __hmax2(__half2 a, __half2 b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; }

inline __half __hfma(__half a, __half b, __half c) { return 1.0 * float(a) * float(b) + float(c); }
inline __half __hfma_sat(__half a, __half b, __half c) { return __saturatef(__hfma(a, b, c)); }
inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
inline __half2 __hfma2_sat(__half2 a, __half2 b, __half2 c) {
  return {__hfma_sat(a.x, b.x, c.x), __hfma_sat(a.y, b.y, c.y)};
}

inline bool __heq(__half a, __half b) { return float(a) == float(b); }
inline bool __hlt(__half a, __half b) { return float(a) < float(b); }
inline bool __hle(__half a, __half b) { return float(a) <= float(b); }
inline bool __hgt(__half a, __half b) { return __hlt(b, a); }
inline bool __hge(__half a, __half b) { return __hle(b, a); }
inline bool __hne(__half a, __half b) { return __hlt(a, b) || __hlt(b, a); }
inline bool __hisnan(__half h) { return isnan(float(h)); }
inline int __hisinf(__half h) { return isinf(float(h)) ? (float(h) > 0 ? 1 : -1) : 0; }

#define KILN_HALF_FUNCTION(name, function)                        \
  inline __half h##name(__half value) { return function(value); } \
  inline __half2 h2##name(__half2 pair) { return {h##name(pair.x), h##name(pair.y)}; }
KILN_HALF_FUNCTION(sqrt, sqrtf)
KILN_HALF_FUNCTION(rsqrt, rsqrtf)
KILN_HALF_FUNCTION(rcp, __frcp_rn)
KILN_HALF_FUNCTION(exp, expf)
KILN_HALF_FUNCTION(exp2, exp2f)
KILN_HALF_FUNCTION(log, logf)
KILN_HALF_FUNCTION(log2, log2f)
KILN_HALF_FUNCTION(sin, sinf)
KILN_HALF_FUNCTION(cos, cosf)
KILN_HALF_FUNCTION(floor, floorf)
KILN_HALF_FUNCTION(ceil, ceilf)
KILN_HALF_FUNCTION(trunc, truncf)
KILN_HALF_FUNCTION(rint, rintf)
