// What expressions call where C++ and NumPy differ, or where C++ leaves the result undefined.
#pragma once

#include <kiln/device/convert.cuh>

namespace points {

template <class Type>
constexpr bool is_real = Type(0.5) != Type(0);

/// Rounded by itself, and not together with a sum that follows.
__device__ __forceinline__ float product(float x, float y) { return __fmul_rn(x, y); }
__device__ __forceinline__ double product(double x, double y) { return __dmul_rn(x, y); }

/// Arithmetic modulo 2^64 is exact if it is near the estimate. Else the true result is beyond the type.
template <class Result>
__device__ __forceinline__ Result held(uint64_t modular, double estimate) {
  const auto exact = static_cast<Result>(modular);
  if (fabs(static_cast<double>(exact) - estimate) < 0x1p62) return exact;
  return kiln::convert<Result>(estimate > 0 ? 0x1p64 : -0x1p64);
}

template <class Result, class Left, class Right>
__device__ __forceinline__ Result held_sum(Left x, Right y) {
  return held<Result>(uint64_t(x) + uint64_t(y), double(x) + double(y));
}

template <class Result, class Left, class Right>
__device__ __forceinline__ Result held_difference(Left x, Right y) {
  return held<Result>(uint64_t(x) - uint64_t(y), double(x) - double(y));
}

template <class Result, class Left, class Right>
__device__ __forceinline__ Result held_product(Left x, Right y) {
  return held<Result>(uint64_t(x) * uint64_t(y), double(x) * double(y));
}

template <class Result, int exponent, class Base>
__device__ __forceinline__ Result power(Base base) {
  if constexpr (is_real<Result>) {
    Result result = base;
    for (int i = 1; i < exponent; ++i) result = product(result, static_cast<Result>(base));
    return result;
  } else {
    uint64_t modular = 1;
    double estimate = 1;
    for (int i = 0; i < exponent; ++i) {
      modular *= static_cast<uint64_t>(base);
      estimate *= static_cast<double>(base);
    }
    return sizeof(Result) < 8 ? static_cast<Result>(modular) : held<Result>(modular, estimate);
  }
}

template <class Result, class Integer>
__device__ __forceinline__ Result magnitude(Integer x) {
  return x < 0 ? Result(0) - static_cast<Result>(x) : static_cast<Result>(x);
}

template <class Type>
__device__ __forceinline__ Type sign(Type x) {
  return x > 0 ? Type(1) : x < Type(1) && x != 0 ? Type(-1) : x;
}

/// NaN if any is.
template <class Type, class... Others>
__device__ __forceinline__ Type minimum(Type x, Others... others) {
  ((x = x < others || x != x ? x : others), ...);
  return x;
}

template <class Type, class... Others>
__device__ __forceinline__ Type maximum(Type x, Others... others) {
  ((x = x > others || x != x ? x : others), ...);
  return x;
}

/// With the sign of `y`. An integer modulo 0 is 0.
template <class Type>
__device__ __forceinline__ Type modulo(Type x, Type y) {
  Type rest;
  if constexpr (is_real<Type>) {
    rest = fmod(x, y);
    if (rest == 0) return copysign(Type(0), y);
  } else {
    // The lowest integer divided by -1 traps on a CPU.
    rest = y == 0 || (y < Type(1) && y == Type(-1)) ? 0 : x % y;
  }
  return rest != 0 && (rest > 0) != (y > 0) ? rest + y : rest;
}

/// An integer divided by 0 is 0.
template <class Type>
__device__ __forceinline__ Type floor_divide(Type x, Type y) {
  if constexpr (is_real<Type>) {
    if (y == 0) return x / y;
    // Taking off the exact rest first keeps a quotient just below a whole number from being rounded up to it.
    const Type rest = fmod(x, y);
    return rint((x - rest) / y) - (rest != 0 && (rest > 0) != (y > 0) ? 1 : 0);
  } else {
    if (y == 0) return 0;
    if (y < Type(1) && y == Type(-1)) return held_difference<Type>(0, x);
    return x / y - (x % y != 0 && (x > 0) != (y > 0) ? 1 : 0);
  }
}

/// The low bits of the nearest integer, as a cast in NumPy keeps them.
template <class Result, class Type>
__device__ __forceinline__ Result wrapped(Type x) {
  if constexpr (is_real<Type>) {
    return x > 0 ? static_cast<Result>(kiln::convert<uint64_t>(x))
                 : static_cast<Result>(kiln::convert<int64_t>(x));
  } else {
    return static_cast<Result>(x);
  }
}

/// For 0 <= x <= y, where all elements share y. One correction of the product with the reciprocal rounds as a
/// division does (Markstein's method), unless that reciprocal leaves the type's range.
template <class Real>
__device__ __forceinline__ Real share_of(Real x, Real y) {
  if (y < Real(0x1p-60) || y > Real(0x1p60)) return x / y;
  const Real reciprocal = 1 / y;
  const Real estimate = product(x, reciprocal);
  return fma(fma(-estimate, y, x), reciprocal, estimate);
}

/// Maps [low, high] to [bottom, top], rounding each step as scikit-image does.
template <class Real>
__device__ __forceinline__ Real rescaled(Real x, double low, double high, double bottom, double top) {
  const auto clipped = [](Real value, Real least, Real most) {
    const Real raised = value < least ? least : value;
    return raised > most ? most : raised;
  };
  x = clipped(x, low, high);
  if (low == high) return clipped(x, bottom, top);
  return product(share_of(x - Real(low), Real(high - low)), Real(top - bottom)) + Real(bottom);
}

}  // namespace points
