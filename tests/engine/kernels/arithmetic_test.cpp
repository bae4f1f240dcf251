// What one thread computes: math, integer intrinsics, rounding and halves.
#include <bit>
#include <cfenv>
#include <cmath>
#include <random>

#include "engine/kernels/bench.hpp"

namespace kiln::test {
namespace {

class Arithmetic : public OnEachDevice {};
KILN_ON_EACH_DEVICE(Arithmetic);

TEST_P(Arithmetic, TypesAndConstantsAreCudas) {
  expect_checks_hold(R"(
template <class Type>
__device__ constexpr bool has_layout(int size, int alignment) { return sizeof(Type) == size && alignof(Type) == alignment; }
static_assert(has_layout<char2>(2, 2) && has_layout<uchar3>(3, 1) && has_layout<uchar4>(4, 4));
static_assert(has_layout<short2>(4, 4) && has_layout<ushort4>(8, 8) && has_layout<int1>(4, 4));
static_assert(has_layout<int2>(8, 8) && has_layout<uint3>(12, 4) && has_layout<uint4>(16, 16));
static_assert(has_layout<float2>(8, 8) && has_layout<float3>(12, 4) && has_layout<float4>(16, 16));
static_assert(has_layout<double2>(16, 16) && has_layout<double3>(24, 8) && has_layout<longlong2>(16, 16));
static_assert(has_layout<int64_t>(8, 8) && has_layout<uintptr_t>(8, 8) && has_layout<size_t>(8, 8));
static_assert(has_layout<ptrdiff_t>(8, 8) && has_layout<dim3>(12, 4) && int8_t(-1) < 0);
static_assert(INT_MAX == 2147483647 && INT64_MIN + 1 == -INT64_MAX && UINT16_MAX == 65535);
static_assert(INFINITY > FLT_MAX && sizeof(INFINITY) == 4 && sizeof(NAN) == 4);
struct __align__(32) Wide { char c; };
static_assert(alignof(Wide) == 32);

__constant__ float table[3] = {1, 2, 4};
__device__ int counter = 7;
__device__ __noinline__ int kept_apart(const int* __restrict__ x) { return *x + 1; }
__host__ __device__ __forceinline__ int merged(int x) { return 2 * x; }
#if __CUDA_ARCH__ < 600
#error this is older than any GPU that Kiln supports
#endif

__device__ void checks(Log log) {
  CHECK(__float_as_int(opaque(FLT_MAX)) == 0x7f7fffff && __float_as_int(opaque(FLT_MIN)) == 0x00800000);
  CHECK(__float_as_int(1 + opaque(FLT_EPSILON)) == 0x3f800001 && isnan(opaque(NAN)) && isinf(opaque(INFINITY)));
  CHECK(__double_as_longlong(opaque(M_PI)) == 0x400921fb54442d18 && __double2hiint(opaque(DBL_MAX)) == 0x7fefffff);
  CHECK(table[opaque(2)] == 4 && kept_apart(&counter) == 8 && merged(warpSize) == 64);
  const float4 v = make_float4(1, 2, 3, 4);
  float copy[4];
  memcpy(copy, &v, sizeof v);
  CHECK(copy[opaque(3)] == v.w && dim3(opaque(5)).z == 1 && make_int2(opaque(1), -2).y == -2);
  if (opaque(false)) printf("%d %f %p\n", 1, 2.0, static_cast<void*>(NULL));
})");
}

TEST_P(Arithmetic, IntegerIntrinsicsGiveKnownValues) {
  expect_checks_hold(R"(
__device__ void checks(Log log) {
  const unsigned a = opaque(0x12345678u), b = opaque(0x9abcdef0u), zero = opaque(0u);
  const unsigned long long wide = opaque(0x0000f00000000100ull);
  CHECK(__popc(a) == 13 && __popcll(wide) == 5);
  CHECK(__clz(a) == 3 && __clz(b) == 0 && __clz(zero) == 32 && __clzll(wide) == 16 && __clzll(zero) == 64);
  CHECK(__ffs(a) == 4 && __ffs(zero) == 0 && __ffsll(wide << 32) == 41);
  CHECK(__brev(a) == 0x1e6a2c48 && __brevll(wide) == 0x00800000000f0000);
  CHECK(__byte_perm(a, b, 0x0123) == 0x78563412 && __byte_perm(a, b, opaque(0x7250)) == 0x9a34de78);
  CHECK(__funnelshift_l(a, b, opaque(8)) == 0xbcdef012 && __funnelshift_l(a, b, opaque(40)) == 0xbcdef012);
  CHECK(__funnelshift_r(a, b, opaque(8)) == 0xf0123456 && __funnelshift_r(a, b, opaque(32)) == a);
  CHECK(__funnelshift_lc(a, b, opaque(40)) == a && __funnelshift_rc(a, b, opaque(40)) == b);
  CHECK(__umulhi(a, b) == 0x0b00ea4e && __mulhi(opaque(-65536), 196608) == -3);
  CHECK(__umul64hi(wide, 1ull << 24) == 0xf0 && __mul64hi(opaque(-1LL), 5) == -1);
  CHECK(__mul24(opaque(0x01ffffff), 7) == -7 && __umul24(opaque(0x01000003u), 7) == 21);
  CHECK(__hadd(opaque(INT_MAX), INT_MAX - 1) == INT_MAX - 1 && __rhadd(opaque(INT_MAX), INT_MAX - 1) == INT_MAX);
  CHECK(__uhadd(b, b + 1) == b && __urhadd(b, b + 1) == b + 1);
  CHECK(__sad(opaque(-3), 4, 10) == 17 && __usad(a, b, 1) == 0x88888879);
  CHECK(__dp4a(opaque(0x01ff0203), 0x04050607, 100) == 132 && __dp4a(opaque(0x01ff0203u), 0x04050607u, 0u) == 1312);
  CHECK(min(opaque(-1), 2) == -1 && min(opaque(-1), 2u) == 2 && max(opaque(-1LL), 2ull) == ULLONG_MAX);
  CHECK(max(opaque<short>(-3), opaque<short>(2)) == 2 && min(opaque<size_t>(5), sizeof(int)) == 4);
  CHECK(abs(opaque(-3)) == 3 && abs(opaque(-(1LL << 40))) == 1LL << 40);
  CHECK(__hiloint2double(opaque(0x3ff00000), 1) == 1 + DBL_EPSILON && __double2loint(opaque(1 + DBL_EPSILON)) == 1);
})");
}

TEST_P(Arithmetic, MathFunctionsGiveKnownValues) {
  expect_checks_hold(R"(
__device__ bool near(double actual, double expected, double error = 1e-6) {
  return fabs(actual - expected) <= error * fabs(expected);
}
static_assert(sizeof(sqrt(1.f)) == 4 && sizeof(sqrt(1.0)) == 8 && sizeof(pow(1.f, 2.f)) == 4);
static_assert(sizeof(abs(1.f)) == 4 && sizeof(fmin(1.f, 2.f)) == 4 && sizeof(min(1.f, 2.0)) == 8);
__device__ void checks(Log log) {
  const float half = opaque(0.5f), nan = opaque(NAN), one = opaque(1.f);
  CHECK(near(sinf(half), 0.479425538604203) && near(__sinf(half), 0.479425538604203, 1e-5));
  CHECK(near(cos(half), 0.8775825618903728) && near(__cosf(half), 0.8775825618903728, 1e-5));
  CHECK(near(expf(half), 1.6487212707001282) && near(__expf(half), 1.6487212707001282, 1e-5));
  CHECK(near(logf(half), -M_LN2) && near(__logf(half), -M_LN2, 1e-5) && near(log1pf(-half), -M_LN2));
  CHECK(near(powf(half, half), M_SQRT1_2) && near(__powf(half, half), M_SQRT1_2, 1e-5) && near(pow(half, 3), 0.125));
  CHECK(near(rsqrtf(half), M_SQRT2) && near(rsqrt(1.0 * half), M_SQRT2, 1e-15) && near(rcbrtf(half / 4), 2));
  CHECK(near(atan2f(half, -half), 3 * M_PI_4) && near(__fdividef(3, half), 6) && near(exp10f(2 * one), 100));
  CHECK(near(norm3df(2 * one, 3, 6), 7) && near(rnorm3df(2 * one, 3, 6), 1 / 7.0) && near(rhypotf(3 * one, 4), 0.2));
  CHECK(near(erff(half), 0.5204998778130465) && near(lgammaf(half), 0.5723649429247001, 1e-5));
  CHECK(near(normcdff(-one), 0.15865525393145707) && near(normcdfinv(opaque(0.975)), 1.959963984540054, 1e-14));
  CHECK(near(normcdfinv(opaque(1e-300)), -37.0470962993612, 1e-14) && normcdfinvf(half) == 0);
  CHECK(near(erfinvf(-half), -0.4769362762044699) && near(erfinv(opaque(1e-20)), 8.86226925452758e-21, 1e-14));
  CHECK(near(erfcinvf(half), 0.4769362762044699) && erfinvf(one) == INFINITY && isnan(erfinvf(2 * one)));
  for (int eighth = -20; eighth <= 20; ++eighth) {
    float sine, cosine;
    sincospif(opaque(eighth / 8.f) + 4096, &sine, &cosine);
    CHECK(fabs(sine - sin(eighth * M_PI / 8)) < 2e-7 && fabs(cosine - cos(eighth * M_PI / 8)) < 2e-7);
  }
  CHECK(sinpif(1001 * one) == 0 && cospif(half) == 0 && cospi(1.0 * one) == -1 && isnan(sinpif(nan)));
  CHECK(fminf(nan, 2) == 2 && fminf(2, nan) == 2 && fmaxf(nan, 2) == 2 && max(2.f, nan) == 2 && min(one, half) == half);
  CHECK(__saturatef(nan) == 0 && __saturatef(3 * one) == 1 && __saturatef(-one) == 0 && __saturatef(half) == half);
  CHECK(rintf(5 * half) == 2 && roundf(5 * half) == 3 && floorf(-half) == -1 && lrintf(7 * half) == 4);
  CHECK(isfinite(one) && !isfinite(nan) && signbit(-half) && abs(-half) == half && copysignf(2, -one) == -2);
  int exponent;
  CHECK(frexpf(12 * one, &exponent) == 0.75f && exponent == 4 && ldexpf(half, 3) == 4 && fmodf(7 * one, 4) == 3);

  const float above = opaque(1 + 0x1p-12f), rounded_square = opaque(1 + 0x1p-11f);
  CHECK(__fmaf_rn(above, above, -rounded_square) == 0x1p-24f && __fmul_rn(above, above) - rounded_square == 0);
  CHECK(__fadd_rn(above * above, -rounded_square) == 0);

  CHECK(__float2int_rn(5 * half) == 2 && __float2int_rn(7 * half) == 4 && __float2int_rz(-3 * half) == -1);
  CHECK(__float2int_rd(-half) == -1 && __float2int_ru(half) == 1 && __float2uint_rz(-3 * one) == 0);
  CHECK(__float2int_rz(3e9f * one) == INT_MAX && __float2int_rd(-3e9f * one) == INT_MIN && __float2int_rn(nan) == 0);
  CHECK(__float2uint_rn(5e9f * one) == UINT_MAX && __float2ll_rd(-0x1p40f * one) == -(1LL << 40));
  CHECK(__double2int_rd(-1.0 * half) == -1 && __double2int_rn(nan) == INT_MIN && __float2ll_rn(nan) == LLONG_MIN);
  CHECK(__int2float_rz(opaque(INT_MAX)) == 0x1.fffffep30f && __int2float_rn(opaque(INT_MAX)) == 0x1p31f);
  CHECK(__double2float_ru(opaque(1e-300)) == 0x1p-149f && __double2float_rd(opaque(1e300)) == FLT_MAX);
})");
}

// By the host's own rounding modes.
std::array<float, 6> directed_results(int mode, const std::array<float, 3>& operands) {
  const volatile float a = operands[0], b = operands[1], c = operands[2];
  std::fesetround(mode);
  const volatile float results[] = {a + b, a - b, a * b, a / b, std::sqrt(a), std::fma(a, b, c)};
  std::fesetround(FE_TONEAREST);
  return {results[0], results[1], results[2], results[3], results[4], results[5]};
}

TEST_P(Arithmetic, QuickRootsAndReciprocalsAreWithinTwoUnitsInTheLastPlace) {
  expect_checks_hold(R"(
#include <kiln/device/quick.cuh>
__device__ void checks(Log log) {
  for (float x = 1e-30f; x < 1e30f; x *= 1.37f) {
    CHECK(fabs(kiln::quick_reciprocal(x) / kiln::quick_reciprocal(double(x)) - 1) <= 2 * FLT_EPSILON);
    CHECK(fabs(kiln::quick_sqrt(x) / kiln::quick_sqrt(double(x)) - 1) <= 2 * FLT_EPSILON);
  }
  CHECK(kiln::quick_sqrt(opaque(0.f)) == 0 && kiln::quick_reciprocal(opaque(0.f)) == INFINITY);
  CHECK(kiln::smaller(opaque(2.f), INFINITY) == 2 && kiln::larger(opaque(-2.0), -3.0) == -2);
})");
}

TEST_P(Arithmetic, DirectedRoundingIsThatOfIeee754) {
  const auto probe = load(R"(
#define ALL(mode)                                                                                  \
  *out++ = __fadd_##mode(a, b), *out++ = __fsub_##mode(a, b), *out++ = __fmul_##mode(a, b),        \
  *out++ = __fdiv_##mode(a, b), *out++ = __fsqrt_##mode(a), *out++ = __fmaf_##mode(a, b, c)
extern "C" __global__ void probe(const float3* in, float* out) {
  const auto [a, b, c] = in[blockIdx.x];
  out += blockIdx.x * 24;
  ALL(rn), ALL(rz), ALL(ru), ALL(rd);
})");
  std::vector<std::array<float, 3>> operands;
  const std::vector<float> edges = {0.F,       -0.F, 1, -1, 3, 0x1p-149F, -0x1p-126F, 0x1.fffffep127F,
                                    -INFINITY, NAN};
  for (const float a : edges) {
    for (const float b : edges) {
      for (const float c : edges) operands.push_back({a, b, c});
    }
  }
  std::mt19937 random(1);
  const auto any = [&] { return std::bit_cast<float>(static_cast<std::uint32_t>(random())); };
  const std::vector<float> alike = noise(3000, 2);
  for (std::size_t i = 0; i < alike.size(); i += 3) {
    operands.push_back({alike[i], alike[i + 1], alike[i + 2]});
    operands.push_back({any(), any(), any()});
  }
  const Buffer out = filled(operands.size() * 24 * sizeof(float), 0x7f);
  launch(*probe, {{std::ssize(operands), 1, 1}}, {upload(operands), out});

  const std::vector<float> results = download<float>(out);
  auto actual = results.begin();
  const auto bits = [](float x) { return std::isnan(x) ? ~0U : std::bit_cast<unsigned>(x); };
  for (const auto& abc : operands) {
    for (const int mode : {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD}) {
      for (const float expected : directed_results(mode, abc)) {
        ASSERT_EQ(bits(*actual), bits(expected))
            << "result " << (actual - results.begin()) % 24 << " of " << ::testing::PrintToString(abc);
        ++actual;
      }
    }
  }
}

TEST_P(Arithmetic, EveryHalfConvertsExactlyAndTiesRoundToEven) {
  expect_checks_hold(R"(
#include <kiln/device/half.cuh>
using kiln::Half, kiln::Half2;
static_assert(sizeof(Half) == 2 && sizeof(Half2) == 4 && alignof(Half2) == 4);
__device__ float by_definition(int bits) {
  const int exponent = bits >> 10, fraction = bits & 1023;
  return exponent == 0 ? ldexpf(fraction, -24) : ldexpf(1024 + fraction, exponent - 25);
}
__device__ void checks(Log log) {
  const int bits = blockIdx.x * 256 + threadIdx.x;
  const float value = static_cast<float>(Half::from_bits(bits));
  if (bits >= 0x7c00) {
    CHECK(bits == 0x7c00 ? value == INFINITY : isnan(value));
    CHECK(Half(value).bits == (bits == 0x7c00 ? 0x7c00 : 0x7fff) && Half(opaque(-FLT_MAX)).bits == 0xfc00);
    return;
  }
  CHECK(value == by_definition(bits) && Half(value).bits == bits && Half(-value).bits == (bits | 0x8000));
  CHECK(__float_as_uint(static_cast<float>(Half::from_bits(bits | 0x8000))) == (__float_as_uint(value) | 1u << 31));
  const float tie = (value + by_definition(bits + 1)) / 2;
  CHECK(Half(tie).bits == bits + bits % 2);
  CHECK(Half(nextafterf(tie, 0.f)).bits == bits && Half(nextafterf(tie, INFINITY)).bits == bits + 1);
  const Half2 pair(tie, -2.f);
  CHECK(pair.bits == (0xc0000000 | (bits + bits % 2)) && pair.high().bits == 0xc000);
  const float2 back = Half2(make_float2(1.5f, value)).to_float2();
  CHECK(back.x == 1.5f && back.y == value);
})",
                     {{128, 1, 1}, {256, 1, 1}});
}

TEST_P(Arithmetic, TheToolkitsHalfTypesWork) {
  expect_checks_hold(R"(
#include <cuda_fp16.h>
static_assert(sizeof(__half) == 2 && sizeof(half2) == 4 && alignof(__half2) == 4);
__device__ void checks(Log log) {
  const __half big = __float2half(opaque(2048.f)), one = __int2half_rn(opaque(1)), three = opaque(3.f);
  CHECK(__half_as_ushort(one) == 0x3c00 && __half2float(__ushort_as_half(opaque(0xc200))) == -3);
  CHECK(__half2float(big + one) == 2048 && __half2float(__hadd(big, three)) == 2052);
  CHECK(__half_as_ushort(one / three) == 0x3555 && float(-three * three) == -9 && one < three && __hgt(big, one));
  CHECK(__half_as_ushort(__double2half(opaque(1 + 0x1p-11 + 0x1p-40))) == 0x3c01);
  const __half above = opaque(1 + 0x1p-10f);
  CHECK(float(__hfma(above, above, __float2half(-1 - 0x1p-9f))) == 0x1p-20f);
  __half2 pair = __floats2half2_rn(opaque(0.25f), -4);
  pair += __hmul2(pair, __half2half2(three));
  const float2 sum = __half22float2(pair);
  CHECK(sum.x == 1 && sum.y == -16 && __high2float(__habs2(pair)) == 16 && __low2float(__lowhigh2highlow(pair)) == -16);
  CHECK(__high2float(__hfma2_sat(pair, pair, pair)) == 1 && __high2float(__hmax2(pair, __float2half2_rn(0))) == 0);
  CHECK(float(hsqrt(__float2half(opaque(9.f)))) == 3 && __hisinf(-big * big) == -1 && __half2int_rd(-one / three) == -1);
  __shared__ __half total;
  total = one;
  CHECK(float(atomicAdd(&total, three)) == 1 && float(total) == 4);
})");
}

}  // namespace
}  // namespace kiln::test
