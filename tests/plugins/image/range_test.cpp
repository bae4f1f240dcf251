#include <algorithm>
#include <cmath>

#include "steps.hpp"

namespace kiln::test::imaging::measuring {
namespace {

KILN_ON_EVERY_DEVICE(Extremes);

const std::string range_steps = "- {op: image.range}\n" + kept("range.min", "min") + kept("range.max", "max");

void expect_range_of(const std::vector<double>& finite, const Report& report, double tolerance) {
  const auto [mean, deviation] = mean_and_deviation(finite);
  EXPECT_EQ(number(report, "range", "min"), std::ranges::min(finite));
  EXPECT_EQ(number(report, "range", "max"), std::ranges::max(finite));
  EXPECT_EQ(number(report, "range", "finite"), finite.size());
  EXPECT_NEAR(number(report, "range", "mean"), mean, 1e-15 * (std::abs(mean) + deviation));
  EXPECT_NEAR(number(report, "range", "std"), deviation, tolerance * deviation);
}

TEST_P(Extremes, LeaveOutWhatIsNotFiniteAndDoNotDependOnTheSlabs) {
  const Shape shape = {11, 61, 67};
  std::vector<float> image = noise(element_count(shape), 1);
  // Planes of very different sizes make the sums change their scale on the way.
  for (std::size_t i = 0; i < image.size(); ++i)
    image[i] = std::ldexp(image[i], i / (61UL * 67) * 37 % 90 - 40);
  image[0] = NAN;
  image[500] = INFINITY;
  image.back() = -INFINITY;
  std::vector<double> finite;
  std::ranges::copy_if(image, std::back_inserter(finite), [](float value) { return std::isfinite(value); });
  const std::string steps = given(folder, "image", DType::float32, shape, image) + range_steps;

  const Report whole = run_steps(folder, steps, {.device = GetParam()});
  expect_range_of(finite, whole, 1e-14);
  EXPECT_EQ(number(whole, "range", "non_finite"), 3);
  EXPECT_EQ(values_in(folder, "min"), std::vector{std::ranges::min(finite)});
  EXPECT_EQ(values_in(folder, "max"), std::vector{std::ranges::max(finite)});
  const Report sliced = run_however_dealt(folder, steps, {.device = GetParam(), .slab_items = 1});
  EXPECT_EQ(Value(sliced.steps[1].values), Value(whole.steps[1].values));
}

TEST_P(Extremes, KeepASmallSpreadAboutALargeMeanAtAnyScale) {
  for (const int exponent : {0, 900, -1000}) {
    std::vector<double> image;
    for (const float value : noise(999, 2)) image.push_back(std::ldexp(1e9 + value, exponent));
    const std::string steps = given(folder, "image", DType::float64, {999}, image) + range_steps;
    expect_range_of(image, run_steps(folder, steps, {.device = GetParam()}), 1e-11);
  }
}

TEST_P(Extremes, TakeOnlyWhatTheMaskMarks) {
  const Shape shape = {37, 53};
  const std::vector<std::uint8_t> mask = speckles(element_count(shape), 0.3, 3);
  std::vector<std::int16_t> image;
  std::vector<double> marked;
  for (const float value : noise(element_count(shape), 4)) {
    const bool is_marked = mask[image.size()] != 0;
    image.push_back(is_marked ? static_cast<std::int16_t>(value * 7000) : INT16_MIN);
    if (is_marked) marked.push_back(image.back());
  }
  const std::string steps = given(folder, "mask", DType::boolean, shape, mask) +
                            given(folder, "image", DType::int16, shape, image) +
                            "- {op: image.range, inputs: {mask: mask}}\n";
  expect_range_of(marked, run_steps(folder, steps, {.device = GetParam(), .slab_items = 5}), 1e-14);

  given(folder, "mask", DType::boolean, {53, 37}, mask);
  EXPECT_THAT(error_of([&] { run_steps(folder, steps); }), testing::HasSubstr("must have the same shape"));
}

TEST_P(Extremes, AreNaNWithoutAFiniteElement) {
  const std::string steps =
      given(folder, "image", DType::float32, {2}, std::vector{NAN, INFINITY}) + range_steps;
  const Report report = run_steps(folder, steps, {.device = GetParam()});
  EXPECT_THAT(values_in(folder, "min"), testing::ElementsAre(testing::IsNan()));
  EXPECT_THAT(report.warnings, testing::ElementsAre(testing::HasSubstr("no finite element")));
}

}  // namespace
}  // namespace kiln::test::imaging::measuring
