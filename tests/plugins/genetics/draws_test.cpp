// The operations that draw arrays. tests/engine/kernels/random_test.cpp holds the distributions against
// theory.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "plugins/genetics/helpers.hpp"
#include "support/dealing.hpp"

namespace kiln::test::genetics {
namespace {

KILN_ON_EVERY_DEVICE(GeneticDraws);

HostArray drawn(const TempFolder& folder, const std::string& steps, const RunSettings& settings) {
  run_steps(folder, steps + "\n- {op: io.write, path: draws.npy}", settings);
  return load_npy(folder / "draws.npy");
}

double mean_of_draws(const HostArray& array) {
  const std::vector<double> values = array.values();
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

TEST_P(GeneticDraws, HaveTheirMeansAndTypes) {
  const auto draw = [&](const std::string& op, const std::string& keys) {
    return drawn(folder, fmt::format("- {{op: genetics.{}, shape: [101, 397], {}}}", op, keys),
                 {.device = GetParam()});
  };
  const HostArray uniform = draw("uniform", "random_seed: 1");
  EXPECT_EQ(uniform.shape, (Shape{101, 397}));
  EXPECT_NEAR(mean_of_draws(uniform), 0.5, 0.006);
  EXPECT_LT(std::ranges::max(uniform.values()), 1);
  EXPECT_NE(draw("uniform", "random_seed: 2").bytes, uniform.bytes);
  EXPECT_NE(draw("uniform", "random_seed: 1, random_stream: 1").bytes, uniform.bytes);

  const HostArray points = draw("complex_uniform", "dtype: complex128");
  EXPECT_EQ(points.dtype, DType::complex128);
  EXPECT_NEAR(mean_of_draws({DType::float64, {101, 397, 2}, points.bytes}), 0.5, 0.004);
  EXPECT_NEAR(mean_of_draws(draw("bernoulli", "probability: 0.2")), 0.2, 0.008);
  EXPECT_NEAR(mean_of_draws(draw("poisson", "rate: 4e9")), 4e9, 1300);
  EXPECT_NEAR(mean_of_draws(draw("normal", "mean: -3, sigma: 2, dtype: float64")), -3, 0.04);
  EXPECT_NEAR(mean_of_draws(draw("truncated_normal", "mean: 5, upper: 0")), -0.18650, 0.004);
  // The nearest float to this bound lies below it, and nearly all draws are that close.
  EXPECT_GE(std::ranges::min(draw("truncated_normal", "sigma: 1e-6, lower: 0.7").values()), 0.7);
}

TEST_P(GeneticDraws, TakeParametersPerElementInAnySlabs) {
  std::vector<float> means(std::size_t{37} * 5);
  std::vector<double> bounds(means.size());
  for (std::size_t i = 0; i < means.size(); ++i) {
    means[i] = static_cast<float>(i);
    bounds[i] = i % 2 == 0 ? -HUGE_VAL : 1000.0 + means[i];
  }
  save_npy(folder / "means.npy", HostArray::of(DType::float32, {37, 5}, means));
  save_npy(folder / "bounds.npy", HostArray::of(DType::float64, {37, 5}, bounds));
  const std::string steps = R"(
- {id: bounds, op: io.read, path: bounds.npy}
- {op: io.read, path: means.npy}
- {op: genetics.truncated_normal, inputs: {lower_bounds: bounds}, sigma: 0.1})";
  const HostArray whole = drawn(folder, steps, {.device = GetParam()});
  const std::vector<double> values = whole.values();
  for (std::size_t i = 0; i < means.size(); ++i)
    EXPECT_NEAR(values[i], i % 2 == 0 ? means[i] : bounds[i], 0.5);
  EXPECT_EQ(drawn(folder, steps, {.device = "cpu", .slab_items = 3}).bytes, whole.bytes);

  bounds[101] = std::nan("");
  save_npy(folder / "bounds.npy", HostArray::of(DType::float64, {37, 5}, bounds));
  EXPECT_THAT(error_of([&] { drawn(folder, steps, {.device = GetParam(), .slab_items = 3}); }),
              HasSubstr("cannot draw the element 101"));
}

TEST_P(GeneticDraws, AreTheSameHoweverTheyAreDealtOutAndSoIsTheFirstFlaw) {
  std::vector<float> means = noise(11, 1);
  const auto run = [&](const RunSettings& way) {
    save_npy(folder / "means.npy", HostArray::of(DType::float32, {11}, means));
    return run_steps(folder, R"(
- {op: io.read, path: means.npy}
- {op: genetics.truncated_normal, lower: 0}
- {op: io.write, path: draws.npy})",
                     way);
  };
  expect_same_however_dealt({.device = GetParam(), .slab_items = 2}, run);
  means[3] = means[6] = NAN;
  EXPECT_THAT(
      error_of([&] { run({.device = GetParam(), .slab_items = 2, .members = 3, .keeps_stopping = true}); }),
      HasSubstr("cannot draw the element 3,"));
}

}  // namespace
}  // namespace kiln::test::genetics
