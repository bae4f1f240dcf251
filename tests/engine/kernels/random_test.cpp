// The streams and distributions of random.cuh, and the portable math under them.
#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "engine/kernels/bench.hpp"

namespace kiln::test::random_draws {
namespace {

constexpr std::int64_t draws = 100'000;
constexpr double infinity = std::numeric_limits<double>::infinity();

enum Kind { uniform, exponential, normal, gamma, poisson, truncated, below, below64, bernoulli, logs, exps };

constexpr const char* source = R"(
#include <kiln/device/random.cuh>
extern "C" __global__ void probe(double* out, int kind, double a, double b, double c, double d) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  kiln::Random random(7, 1, i);
  switch (kind) {
    case 0: out[i] = random.uniform(); break;
    case 1: out[i] = random.exponential(); break;
    case 2: out[i] = random.normal(); break;
    case 3: out[i] = random.gamma(a); break;
    case 4: out[i] = static_cast<double>(random.poisson(a) - static_cast<long long>(b)); break;
    case 5: out[i] = random.truncated_normal(a, b, c, d); break;
    case 6: out[i] = random.below(static_cast<uint32_t>(a)) % 3; break;
    case 7: out[i] = random.below64(static_cast<uint64_t>(a)) % 3; break;
    case 8: out[i] = random.bernoulli(a); break;
    case 9: out[i] = kiln::portable::log(fma(static_cast<double>(i), b, a)); break;
    default: out[i] = kiln::portable::exp(fma(static_cast<double>(i), b, a));
  }
})";

/// Compiles the source once for all tests.
struct Drawer {
  explicit Drawer(const std::string& device_name) : bench(device_name), function(bench.load(source)) {}
  Bench bench;
  std::unique_ptr<Function> function;
};

class RandomDraws : public OnEachDevice {
 protected:
  static void TearDownTestSuite() { drawers.clear(); }

  /// On a GPU, also demands the CPU's bits.
  static std::vector<double> draw(Kind kind, const std::array<double, 4>& with = {}) {
    std::vector<double> values = draw_on(GetParam(), kind, with);
    if (GetParam() == "cpu") return values;
    const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
    EXPECT_TRUE(std::ranges::equal(values, draw_on("cpu", kind, with), same)) << kind << ": " << with[0];
    return values;
  }

 private:
  static std::vector<double> draw_on(const std::string& name, Kind kind, const std::array<double, 4>& with) {
    auto& [bench, function] = drawers.try_emplace(name, name).first->second;
    const Buffer out = bench.filled(draws * sizeof(double));
    bench.launch(*function, {.grid = {draws / 100, 1, 1}, .block = {100, 1, 1}},
                 {out, static_cast<int>(kind), with[0], with[1], with[2], with[3]});
    return bench.download<double>(out);
  }

  static inline std::map<std::string, Drawer> drawers;
};
KILN_ON_EACH_DEVICE(RandomDraws);

/// Kolmogorov's statistic, which exceeds 2.2 once in 8,000 samples of the right distribution.
double kolmogorov(std::vector<double> values, const std::function<double(double)>& cdf) {
  std::sort(values.begin(), values.end());
  double largest = 0;
  for (std::int64_t i = 0; i < draws; i += 10) {
    const double gap = std::abs(cdf(values[i]) - (static_cast<double>(i) + 0.5) / draws);
    if (!(gap <= largest)) largest = gap;
    if (std::isnan(gap)) break;
  }
  return largest * std::sqrt(draws);
}

double mean_of(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += value;
  return sum / draws;
}

long double upper_tail(long double z) { return std::erfc(z / std::sqrt(2.0L)) / 2; }

TEST_P(RandomDraws, StreamsAreCurandsAndDifferInEveryArgument) {
  expect_checks_hold(R"(
#include <kiln/device/random.cuh>
__device__ void checks(Log log) {
  // The published answer for a counter and key of zeros.
  kiln::Random zero(opaque(0), 0, 0);
  CHECK(zero.bits() == 0x6627e8d5 && zero.bits() == 0xe169c58d && zero.bits64() == 0x9b00dbd8bc57ac4cull);
  CHECK(zero.bits() == kiln::philox(make_uint4(1, 0, 0, 0), make_uint2(0, 0)).x);
  CHECK(kiln::Random(opaque(0x500000004ull), 0, 0x300000002ull, 1).bits() ==
        kiln::philox(make_uint4(0, 1, 2, 3), make_uint2(4, 5)).x);
  CHECK(kiln::Random(opaque(0), 1, 0).bits() != 0x6627e8d5);
  CHECK(kiln::Random(opaque(1), 0, 0).bits() != kiln::Random(0, 1, 0).bits());
  const float2 point = kiln::Random(opaque(0), 0, 0).complex_uniform();
  CHECK(point.x == 0x6627e8 * 0x1p-24f && point.y == 0xe169c5 * 0x1p-24f);
})");
}

TEST_P(RandomDraws, PortableMathIsAccurate) {
  const auto worst_error = [&](Kind kind, double first, double step) {
    const std::vector<double> values = draw(kind, {first, step});
    long double worst = 0;
    for (std::int64_t i = 0; i < draws; i += 7) {
      const long double x = std::fma(i, step, first);
      const long double exact = kind == logs ? std::log(x) : std::exp(x);
      const double size = std::abs(static_cast<double>(exact));
      const long double error = std::abs(values[i] - exact) / (std::nextafter(size, infinity) - size);
      worst = std::isnan(error) ? infinity : std::max(worst, error);
    }
    return worst;
  };
  for (const double scale : {1e-315, 1e-20, 0.3, 1e300}) EXPECT_LT(worst_error(logs, scale, scale / 9973), 3);
  EXPECT_LT(worst_error(exps, -750, 0.01459), 2);
  EXPECT_EQ(draw(logs, {0})[0], -infinity);
  EXPECT_TRUE(std::isnan(draw(logs, {-1})[0]));
  EXPECT_EQ(draw(exps, {0})[0], 1);
  EXPECT_EQ(draw(exps, {709.9})[0], infinity);
  EXPECT_EQ(draw(exps, {-infinity})[0], 0);
}

TEST_P(RandomDraws, ContinuousDrawsFollowTheirDistributions) {
  EXPECT_LT(kolmogorov(draw(uniform), [](double x) { return x; }), 2.2);
  EXPECT_LT(kolmogorov(draw(exponential), [](double x) { return -std::expm1(-x); }), 2.2);
  EXPECT_LT(kolmogorov(draw(normal), [](double x) { return upper_tail(-x); }), 2.2);
  for (const double shape : {0.05, 0.5, 1.0, 3.7, 300.0}) {
    const auto cdf = [&](double x) {
      double term = std::exp(shape * std::log(x) - x - std::lgamma(shape + 1));
      double sum = 0;
      for (int k = 1; term > 1e-12 * sum; ++k) sum += std::exchange(term, term * x / (shape + k));
      return sum;
    };
    EXPECT_LT(kolmogorov(draw(gamma, {shape}), cdf), 2.2) << shape;
  }
  EXPECT_TRUE(std::isnan(draw(gamma, {0})[0]));
}

TEST_P(RandomDraws, BoundedIntegersHaveNoBias) {
  // Scaling a word to this bound without rejection would give multiples of 3 half the time.
  EXPECT_NEAR(mean_of(draw(below, {0x3p30})), 1, 0.011);
  EXPECT_NEAR(mean_of(draw(below64, {0x3p62})), 1, 0.011);
  EXPECT_EQ(mean_of(draw(below, {1})), 0);
  EXPECT_NEAR(mean_of(draw(bernoulli, {0.1})), 0.1, 0.004);
  EXPECT_EQ(mean_of(draw(bernoulli, {0})), 0);
  EXPECT_EQ(mean_of(draw(bernoulli, {1})), 1);
}

TEST_P(RandomDraws, PoissonCountsAreRightAtAnyRate) {
  for (const double rate : {2e-4, 0.1, 1.0, 11.9, 12.0, 35.5, 1000.25}) {
    std::map<int, double> seen;
    for (const double count : draw(poisson, {rate})) ++seen[static_cast<int>(count)];
    double chi_square = 0;
    double cells = 0;
    for (int count = 0; count < 2000; ++count) {
      const double expected = draws * std::exp(count * std::log(rate) - rate - std::lgamma(count + 1));
      if (expected < 10) continue;
      chi_square += std::pow(seen[count] - expected, 2) / expected;
      ++cells;
    }
    EXPECT_LT(chi_square, cells + 4 * std::sqrt(2 * cells)) << rate;
  }
  for (const double rate : {1e9, 1e18}) {
    const auto cdf = [&](double excess) { return upper_tail(-excess / std::sqrt(rate)); };
    EXPECT_LT(kolmogorov(draw(poisson, {rate, rate}), cdf), 2.2) << rate;
  }
  EXPECT_EQ(mean_of(draw(poisson, {0})), 0);
  for (const double rate : {-1.0, infinity, std::nan("")}) EXPECT_EQ(draw(poisson, {rate})[0], -1);
}

TEST_P(RandomDraws, TruncatedNormalsAreRightInBothTails) {
  const std::vector<std::pair<double, double>> intervals = {
      {0, infinity}, {8, infinity}, {-1, infinity}, {10, 11},  {10, 10.05},          {-1, 1.4},
      {-0.1, 2.5},   {0, 0.99},     {0.5, 3},       {60, 100}, {-infinity, infinity}};
  for (const auto& interval : intervals) {
    const double from = interval.first;
    const double to = interval.second;
    const auto cdf = [&](double z) {
      return (upper_tail(from) - upper_tail(z)) / (upper_tail(from) - upper_tail(to));
    };
    const std::vector<double> right = draw(truncated, {5, 2, 5 + 2 * from, 5 + 2 * to});
    const std::vector<double> left = draw(truncated, {5, 2, 5 - 2 * to, 5 - 2 * from});
    EXPECT_LT(kolmogorov(right, [&](double x) { return cdf((x - 5) / 2); }), 2.2) << from << ", " << to;
    EXPECT_LT(kolmogorov(left, [&](double x) { return 1 - cdf((5 - x) / 2); }), 2.2) << from << ", " << to;
  }
  EXPECT_NEAR(mean_of(draw(truncated, {5, 1, -infinity, 0})), -0.18650, 0.0025);
  EXPECT_NEAR(mean_of(draw(truncated, {-1e200, 1, 0, infinity})) * 1e200, 1, 0.013);
  EXPECT_EQ(draw(truncated, {0, 1e-300, 1e300, infinity})[0], 1e300);
}

TEST_P(RandomDraws, ImpossibleTruncationsGiveNan) {
  const double nan = std::nan("");
  const std::vector<std::array<double, 4>> cases = {{0, 1, 1, 1},   {0, 1, 2, 1},   {0, 0, 0, 1},
                                                    {nan, 1, 0, 1}, {0, 1, nan, 1}, {infinity, 1, 0, 1}};
  for (const auto& with : cases) EXPECT_TRUE(std::isnan(draw(truncated, with)[0]));
}

}  // namespace
}  // namespace kiln::test::random_draws
