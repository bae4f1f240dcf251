// The math library: C's functions with CUDA's overloads for float, and CUDA's own functions.
#pragma once

namespace kiln::cpu {

// Overloads for float are templates, so that an integer argument picks the function for double, and so that
// they give way to those of a system header.
template <class Type>
concept Float = __is_same(Type, float);

}  // namespace kiln::cpu

#define KILN_OVERLOAD(name)        \
  template <kiln::cpu::Float Type> \
  auto name(Type x) {              \
    return name##f(x);             \
  }
#define KILN_UNARY(name)                    \
  extern "C" double name(double) noexcept;  \
  extern "C" float name##f(float) noexcept; \
  KILN_OVERLOAD(name)
#define KILN_TO_INTEGER(name, Result)        \
  extern "C" Result name(double) noexcept;   \
  extern "C" Result name##f(float) noexcept; \
  KILN_OVERLOAD(name)
#define KILN_BINARY(name)                          \
  extern "C" double name(double, double) noexcept; \
  extern "C" float name##f(float, float) noexcept; \
  template <kiln::cpu::Float Type>                 \
  float name(Type x, Type y) {                     \
    return name##f(x, y);                          \
  }
#define KILN_WITH_EXPONENT(name, Exponent)            \
  extern "C" double name(double, Exponent) noexcept;  \
  extern "C" float name##f(float, Exponent) noexcept; \
  template <kiln::cpu::Float Type>                    \
  float name(Type x, Exponent exponent) {             \
    return name##f(x, exponent);                      \
  }

// clang-format off
KILN_UNARY(sin) KILN_UNARY(cos) KILN_UNARY(tan) KILN_UNARY(asin) KILN_UNARY(acos) KILN_UNARY(atan)
KILN_UNARY(sinh) KILN_UNARY(cosh) KILN_UNARY(tanh) KILN_UNARY(asinh) KILN_UNARY(acosh) KILN_UNARY(atanh)
KILN_UNARY(exp) KILN_UNARY(exp2) KILN_UNARY(exp10) KILN_UNARY(expm1)
KILN_UNARY(log) KILN_UNARY(log2) KILN_UNARY(log10) KILN_UNARY(log1p) KILN_UNARY(logb)
KILN_UNARY(sqrt) KILN_UNARY(cbrt) KILN_UNARY(fabs)
KILN_UNARY(floor) KILN_UNARY(ceil) KILN_UNARY(trunc) KILN_UNARY(round) KILN_UNARY(rint) KILN_UNARY(nearbyint)
KILN_UNARY(erf) KILN_UNARY(erfc) KILN_UNARY(tgamma) KILN_UNARY(lgamma)
KILN_UNARY(j0) KILN_UNARY(j1) KILN_UNARY(y0) KILN_UNARY(y1)
KILN_TO_INTEGER(lrint, long) KILN_TO_INTEGER(llrint, long long) KILN_TO_INTEGER(ilogb, int)
KILN_TO_INTEGER(lround, long) KILN_TO_INTEGER(llround, long long)
KILN_BINARY(pow) KILN_BINARY(atan2) KILN_BINARY(hypot) KILN_BINARY(fmod) KILN_BINARY(remainder)
KILN_BINARY(copysign) KILN_BINARY(fdim) KILN_BINARY(nextafter) KILN_BINARY(fmin) KILN_BINARY(fmax)
KILN_WITH_EXPONENT(ldexp, int) KILN_WITH_EXPONENT(scalbn, int) KILN_WITH_EXPONENT(frexp, int*)

extern "C" {
double fma(double, double, double) noexcept;
float fmaf(float, float, float) noexcept;
double modf(double, double*) noexcept;
float modff(float, float*) noexcept;
void sincos(double, double*, double*) noexcept;
void sincosf(float, float*, float*) noexcept;
double nan(const char*) noexcept;
float nanf(const char*) noexcept;
int abs(int) noexcept;
long labs(long) noexcept;
long long llabs(long long) noexcept;

// Defined here because a call into the C library would keep the loop over threads from being vectorised.
__forceinline__ float fminf(float a, float b) noexcept { return a < b || b != b ? a : b; }
__forceinline__ float fmaxf(float a, float b) noexcept { return a > b || b != b ? a : b; }
__forceinline__ double fmin(double a, double b) noexcept { return a < b || b != b ? a : b; }
__forceinline__ double fmax(double a, double b) noexcept { return a > b || b != b ? a : b; }
}

template <kiln::cpu::Float Type> float fma(Type x, Type y, Type z) { return fmaf(x, y, z); }
template <kiln::cpu::Float Type> float pow(Type x, int y) { return powf(x, y); }
template <kiln::cpu::Float Type> float modf(Type x, float* whole) { return modff(x, whole); }
template <kiln::cpu::Float Type> void sincos(Type x, float* sine, float* cosine) { sincosf(x, sine, cosine); }

template <class = void> long abs(long x) { return labs(x); }
template <class = void> long long abs(long long x) { return llabs(x); }
template <class = void> float abs(float x) { return fabsf(x); }
template <class = void> double abs(double x) { return fabs(x); }

#define KILN_CLASSIFY(name)                                                    \
  template <class = void> bool name(float x) { return __builtin_##name(x); }   \
  template <class = void> bool name(double x) { return __builtin_##name(x); }
KILN_CLASSIFY(isnan) KILN_CLASSIFY(isinf) KILN_CLASSIFY(isfinite) KILN_CLASSIFY(signbit)

#define KILN_MIN_MAX(Result, First, Second)                                        \
  inline Result min(First a, Second b) { return a < b ? a : b; }   \
  inline Result max(First a, Second b) { return a > b ? a : b; }
#define KILN_INTEGER_MIN_MAX(Type)                                                                 \
  KILN_MIN_MAX(Type, Type, Type) KILN_MIN_MAX(unsigned Type, unsigned Type, unsigned Type)         \
  KILN_MIN_MAX(unsigned Type, Type, unsigned Type) KILN_MIN_MAX(unsigned Type, unsigned Type, Type)
KILN_INTEGER_MIN_MAX(int) KILN_INTEGER_MIN_MAX(long) KILN_INTEGER_MIN_MAX(long long)

inline float min(float a, float b) { return fminf(a, b); }
// clang-format on
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }
inline double min(float a, double b) { return fmin(a, b); }
inline double max(float a, double b) { return fmax(a, b); }
inline double min(double a, float b) { return fmin(a, b); }
inline double max(double a, float b) { return fmax(a, b); }
inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline long long llmin(long long a, long long b) { return min(a, b); }
inline long long llmax(long long a, long long b) { return max(a, b); }
inline unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
inline unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

inline void sincospi(double x, double* sine, double* cosine) {
  // Taking out whole quarter turns is exact, so multiples of a half give exactly 0 and 1.
  const double turn = x - 2 * rint(x / 2);
  const double quarters = rint(2 * turn);
  const double angle = M_PI * (turn - quarters / 2);
  const double s = sin(angle);
  const double c = cos(angle);
  *sine = quarters == 0 ? s : quarters == 1 ? c : quarters == -1 ? -c : -s;
  *cosine = quarters == 0 ? c : quarters == 1 ? -s : quarters == -1 ? s : -c;
}
inline void sincospif(float x, float* sine, float* cosine) {
  double s, c;
  sincospi(x, &s, &c);
  *sine = s;
  *cosine = c;
}
inline void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }

inline double sinpi(double x) {
  double sine, cosine;
  sincospi(x, &sine, &cosine);
  return sine;
}
inline double cospi(double x) {
  double sine, cosine;
  sincospi(x, &sine, &cosine);
  return cosine;
}

inline double normcdf(double x) { return erfc(-x * M_SQRT1_2) / 2; }

inline double normcdfinv(double p) {
  if (!(p > 0 && p < 1)) return p == 0 ? -INFINITY : p == 1 ? INFINITY : NAN;
  // Newton's method on the logarithm of the lower tail, which is concave, so that it converges from anywhere.
  const double tail = fmin(p, 1 - p);
  double x = -sqrt(-2 * log(2 * tail));
  for (int step = 0; step < 6; ++step) {
    const double mass = normcdf(x);
    x -= log(mass / tail) * mass * sqrt(2 * M_PI) / exp(-x * x / 2);
  }
  return p < 0.5 ? x : -x;
}
inline double erfcinv(double x) { return -normcdfinv(x / 2) * M_SQRT1_2; }
inline double erfinv(double x) {
  const double root = copysign(erfcinv(1 - fabs(x)), x);
  // Near zero, one more step restores the digits that the subtraction lost.
  return fabs(x) < 0.5 ? root - (erf(root) - x) * sqrt(M_PI) / 2 * exp(root * root) : root;
}

inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
KILN_OVERLOAD(rsqrt)
inline double rcbrt(double x) { return 1 / cbrt(x); }
inline double rhypot(double x, double y) { return 1 / hypot(x, y); }
inline float rhypotf(float x, float y) { return rhypot(x, y); }
inline double norm3d(double x, double y, double z) { return hypot(hypot(x, y), z); }
inline float norm3df(float x, float y, float z) { return sqrt(1.0 * x * x + 1.0 * y * y + 1.0 * z * z); }
inline double rnorm3d(double x, double y, double z) { return 1 / norm3d(x, y, z); }
inline float rnorm3df(float x, float y, float z) { return 1 / norm3df(x, y, z); }
inline double norm4d(double x, double y, double z, double w) { return hypot(hypot(x, y), hypot(z, w)); }
inline float norm4df(float x, float y, float z, float w) { return norm4d(x, y, z, w); }

#define KILN_THROUGH_DOUBLE(name)                                        \
  inline float name##f(float x) { return name(static_cast<double>(x)); } \
  KILN_OVERLOAD(name)
// clang-format off
KILN_THROUGH_DOUBLE(sinpi) KILN_THROUGH_DOUBLE(cospi) KILN_THROUGH_DOUBLE(rcbrt) KILN_THROUGH_DOUBLE(normcdf)
KILN_THROUGH_DOUBLE(normcdfinv) KILN_THROUGH_DOUBLE(erfinv) KILN_THROUGH_DOUBLE(erfcinv)

// CUDA's fast approximations are accurate here.
inline float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
// clang-format on
inline float fdividef(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) { return x / y; }
// Macros, because glibc's <math.h> declares functions of these names.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf
#define __powf powf
