#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "reference.hpp"
#include "stripe_reference.hpp"
#include "support/pipelines.hpp"

namespace kiln::test::stripes {
namespace {

KILN_ON_EVERY_DEVICE(Stripes);

struct Sinograms {
  int angles;
  int rows;
  int columns;
  std::vector<float> values = std::vector<float>(element_count({angles, rows, columns}));

  float& at(int angle, int row, int column) { return values[(angle * rows + row) * columns + column]; }
  [[nodiscard]] std::vector<double> widened() const { return {values.begin(), values.end()}; }
  void save(const TempFolder& folder) const {
    save_npy(folder / "in.npy", HostArray::of(DType::float32, {angles, rows, columns}, values));
  }
};

/// Discs that fill `share` of the width and attenuate by about 1, on top of `background`.
Sinograms phantom(int angles, int rows, int columns, float sigma, float background = 0.5,
                  double share = 0.9) {
  Sinograms result{angles, rows, columns};
  const std::vector<float> noises = noise(std::ssize(result.values), 7);
  for (int row = 0; row < rows; ++row) {
    const auto sums = project_discs(random_discs(0.02 * columns, 0, share * columns / 2, row + 1),
                                    even_angles(angles, 0, 180.0 / angles), columns, (columns - 1) / 2.0);
    const float peak = *std::ranges::max_element(sums);
    for (int i = 0; i < angles * columns; ++i)
      result.at(i / columns, row, i % columns) = background + sums[i] / peak;
  }
  for (std::size_t i = 0; i < noises.size(); ++i) result.values[i] += sigma * noises[i];
  return result;
}

/// Gives each column a small offset, and each row a stuck column, a flickering one and a stripe 5 wide.
Sinograms striped(Sinograms sinograms) {
  const int columns = sinograms.columns;
  const std::vector<float> offsets = noise(std::int64_t{sinograms.rows} * columns, 8);
  const std::vector<float> flicker = noise(sinograms.angles, 9);
  for (int a = 0; a < sinograms.angles; ++a) {
    for (int row = 0; row < sinograms.rows; ++row) {
      for (int c = 0; c < columns; ++c) sinograms.at(a, row, c) += 0.02F * offsets[row * columns + c];
      for (int c = 0; c < 5; ++c) sinograms.at(a, row, (columns / 2 + c) % columns) += 0.5F;
      sinograms.at(a, row, (columns / 4 + row) % columns) = 3;
      sinograms.at(a, row, 3 * columns / 4) += flicker[a];
    }
  }
  return sinograms;
}

std::string keys_of(const Method& method) {
  return fmt::format("method: {}, size: {}, large_size: {}, snr: {}", method.name, method.size,
                     method.large_size, method.snr);
}

struct Result {
  std::vector<double> values;
  Report report;

  [[nodiscard]] std::int64_t count(const char* name) const {
    return reported(report, "stripes", name).as_int();
  }
};

Result destripe(const TempFolder& folder, const std::string& keys, const RunSettings& settings,
                const std::string& reader = "op: io.read") {
  Report report = run_steps(folder,
                            fmt::format(R"(
- {{{}, path: in.npy}}
- {{id: stripes, op: tomo.stripes, {}}}
- {{op: io.write, path: out.npy}})",
                                        reader, keys),
                            settings);
  return {load_npy(folder / "out.npy").values(), std::move(report)};
}

Result expect_reference(const TempFolder& folder, const Sinograms& input, const Method& method,
                        const std::string& device) {
  SCOPED_TRACE(fmt::format("{} on {} x {} x {}", keys_of(method), input.angles, input.rows, input.columns));
  input.save(folder);
  Result result = destripe(folder, keys_of(method), {.device = device});
  const Destriped expected = reference_destriping(input.widened(), input.rows, input.columns, method);
  // Sorting only moves values. After arithmetic, rounding may swap the ranks of two that nearly tie.
  const double bound = method.name == "sorting" ? 0 : method.name == "combined" ? 1e-4 : 1e-6;
  EXPECT_LE(relative_l2(result.values, expected.values), bound);
  EXPECT_EQ(result.count("dead_columns"), expected.dead_columns);
  EXPECT_EQ(result.count("large_columns"), expected.large_columns);
  return result;
}

TEST_P(Stripes, EachMethodMatchesTheReference) {
  const Sinograms input = striped(phantom(101, 3, 157, 0.02F));
  for (const char* name : {"sorting", "large", "dead", "combined"}) {
    const Result result = expect_reference(folder, input, {.name = name}, GetParam());
    EXPECT_GT(relative_l2(result.values, input.widened()), 0.01) << name;
    EXPECT_THAT(result.report.warnings, testing::Each(testing::HasSubstr("among only 157 columns")));
  }
  expect_reference(folder, input, {.size = 4, .large_size = 5, .snr = 1.5}, GetParam());
}

TEST_P(Stripes, TakesAnyNumberOfAnglesAndColumns) {
  const std::vector<std::pair<int, int>> shapes = {{2, 70}, {3, 1},    {9, 2},     {10, 3},    {33, 4},
                                                   {19, 7}, {64, 513}, {1801, 12}, {3601, 11}, {15001, 9}};
  for (const auto& [angles, columns] : shapes) {
    const Sinograms input = striped(phantom(angles, 1, columns, 0.05F));
    expect_reference(folder, input, {.name = "sorting"}, GetParam());
    expect_reference(folder, input, {}, GetParam());
  }
}

TEST_P(Stripes, TheDefaultsRemoveEveryKindOfStripe) {
  const Sinograms clean = phantom(120, 1, 600, 0.02F);
  striped(clean).save(folder);
  const Result result = destripe(folder, "method: combined", {.device = GetParam()});
  EXPECT_GE(result.count("dead_columns"), 6);
  EXPECT_GE(result.count("large_columns"), 7);
  // A stripe is an error that all angles share.
  std::vector<double> errors(clean.columns);
  for (std::size_t i = 0; i < clean.values.size(); ++i)
    errors[i % errors.size()] += (result.values[i] - clean.values[i]) / clean.angles;
  EXPECT_THAT(errors, testing::Each(testing::DoubleNear(0, 0.1)));
  for (double& error : errors) error = std::abs(error);
  std::ranges::sort(errors);
  EXPECT_LT(errors[errors.size() / 2], 0.0135 / 2);  // The offsets had a median size of 0.0135.
}

TEST_P(Stripes, EveryVariantBreaksTiesByAngle) {
  Sinograms input = striped(phantom(300, 2, 75, 0.05F));
  for (float& value : input.values) value = std::round((value - 1) * 16) / 16;  // Also gives both zeros.
  expect_reference(folder, input, {.name = "sorting"}, GetParam());
  const std::string keys = keys_of({});
  const Result expected = destripe(folder, keys, {.device = GetParam()});
  std::vector<const char*> variants;
  if (has_barriers(GetParam())) variants = {"SORT_THREADS: 64, SORT_ITEMS: 5, SORT_IN_SHARED: true"};
  if (GetParam() != "cpu") {
    variants.insert(variants.end(),
                    {"SORT_THREADS: 1024, SORT_ITEMS: 17, SORT_IN_SHARED: false, DETECT_THREADS: 256",
                     "TILE_THREADS: 512, TILE_COLUMNS: 16, TILE_ANGLES: 512, LANES: 1",
                     "MEDIAN_BLOCK: 32, MEDIAN_SPAN: 64, MEDIAN_RANKS: 2, BLOCK: 64, ROUGHNESS_SPAN: 256"});
  }
  for (const char* macros : variants) {
    const Result result =
        destripe(folder, fmt::format("{}, macros: {{{}}}", keys, macros), {.device = GetParam()});
    EXPECT_EQ(result.values, expected.values) << macros;
  }
}

TEST_P(Stripes, TheOrderOfTheFramesDoesNotMatter) {
  Sinograms input = striped(phantom(90, 2, 100, 0.02F));
  for (float& value : input.values) value = std::round(value * 256) / 256;
  input.save(folder);
  const Result ordered = destripe(folder, keys_of({}), {.device = GetParam()});

  std::vector<int> angles(input.angles);
  std::iota(angles.begin(), angles.end(), 0);
  std::shuffle(angles.begin(), angles.end(), std::mt19937(1));
  const auto shuffled = [&]<class T>(const std::vector<T>& values) {
    const std::ptrdiff_t frame = std::ssize(values) / input.angles;
    std::vector<T> result;
    for (const int a : angles)
      result.insert(result.end(), values.begin() + a * frame, values.begin() + (a + 1) * frame);
    return result;
  };
  input.values = shuffled(input.values);
  input.save(folder);
  const std::string reader = fmt::format("op: tomo.read_sinogram, angles: [{}]", fmt::join(angles, ", "));
  EXPECT_EQ(destripe(folder, keys_of({}), {.device = GetParam()}, reader).values, shuffled(ordered.values));
}

TEST_P(Stripes, NoiseFreeDataPassThroughDetection) {
  for (const Sinograms& input : {phantom(180, 3, 200, 0, 0), phantom(400, 1, 90, 0), Sinograms{20, 1, 40}}) {
    input.save(folder);
    for (const char* name : {"dead", "large"}) {
      const Result result = destripe(folder, keys_of({.name = name}), {.device = GetParam()});
      EXPECT_EQ(result.values, input.widened()) << name;
      EXPECT_EQ(result.count("dead_columns") + result.count("large_columns"), 0) << name;
      EXPECT_EQ(result.count("noise_free_rows"), input.rows) << name;
    }
  }
}

TEST_P(Stripes, LevellingDoesNotAmplifyTheNoiseInAir) {
  Sinograms input = phantom(200, 1, 400, 0.01F, 0, 0.2);
  const Result result = expect_reference(folder, input, {.name = "large"}, GetParam());
  for (int a = 0; a < input.angles; ++a) {
    for (int c = 0; c < 120; ++c) ASSERT_LT(std::abs(result.values[a * input.columns + c]), 0.1);
  }
}

TEST_P(Stripes, SamplesThatAreNotFiniteAreRepairedAndCounted) {
  Sinograms input = striped(phantom(60, 3, 200, 0.02F));
  const std::vector<double> expected = reference_destriping(input.widened(), 3, 200, {}).values;
  constexpr float infinity = std::numeric_limits<float>::infinity();
  input.at(0, 0, 0) = infinity;
  input.at(59, 2, 199) = -infinity;
  for (int a = 0; a < 60; ++a) input.at(a, 1, 70) = std::nanf("");
  input.save(folder);
  const Result result = destripe(folder, keys_of({}), {.device = GetParam()});
  EXPECT_LT(relative_l2(result.values, expected), 0.01);
  EXPECT_EQ(result.count("non_finite_samples"), 62);
  EXPECT_THAT(result.report.warnings, testing::Contains(testing::HasSubstr("not finite")));

  std::ranges::fill(input.values, std::nanf(""));
  input.save(folder);
  EXPECT_THAT(destripe(folder, keys_of({}), {.device = GetParam()}).values, testing::Each(0.0));
}

TEST_P(Stripes, GivesOneResultHoweverTheRowsAreDealtOut) {
  Sinograms input = striped(phantom(40, 7, 90, 0.02F));
  input.at(3, 4, 5) = std::nanf("");
  input.save(folder);
  const Result expected = destripe(folder, keys_of({}), {.device = GetParam()});
  for (const int members : {1, 3}) {
    for (const bool stops : {false, true}) {
      const Result result =
          destripe(folder, keys_of({}),
                   {.device = GetParam(), .slab_items = 2, .members = members, .keeps_stopping = stops});
      EXPECT_EQ(result.values, expected.values);
      EXPECT_EQ(result.report.steps[1].values, expected.report.steps[1].values);
    }
  }
}

TEST_P(Stripes, ASlabMayHoldSeveralBatches) {
  const Sinograms input = striped(phantom(3, 4099, 6, 0.05F));
  input.save(folder);
  const Method method{.name = "sorting"};
  const Result result = destripe(folder, keys_of(method), {.device = GetParam(), .slab_items = input.rows});
  EXPECT_EQ(result.report.steps[1].kernels[0].launches, 2);
  EXPECT_EQ(result.values, reference_destriping(input.widened(), input.rows, input.columns, method).values);
}

TEST_P(Stripes, WarnsOfMediansThatSpanMuchOfTheDetector) {
  const auto warnings_at = [&](std::int64_t columns) {
    const Shape shape = {20, 1, columns};
    save_npy(folder / "in.npy", HostArray::of(DType::float32, shape, noise(element_count(shape), 1)));
    return destripe(folder, "method: combined", {.device = GetParam()}).report.warnings;
  };
  EXPECT_THAT(warnings_at(192), testing::ElementsAre(testing::HasSubstr("`large_size` is 51"),
                                                     testing::HasSubstr("`size` is 21")));
  EXPECT_THAT(warnings_at(300), testing::SizeIs(1));
  EXPECT_THAT(warnings_at(512), testing::IsEmpty());
}

TEST_P(Stripes, MeetsTheNeutronReference) {
  const auto input = test_data("tomo/sinogram_360_neutron_image.tif");
  if (!input) GTEST_SKIP() << "no test data";
  if (!has_tiff()) GTEST_SKIP() << "built without libtiff";
  run_pipeline(shipped_pipeline("tomo_sinogram"), {.device = GetParam(),
                                                   .variables = {{"input", *input},
                                                                 {"output", folder / "slice.npy"},
                                                                 {"angle_range", "[0, 360]"},
                                                                 {"open_beam", "46904.149"},
                                                                 {"stripes", "true"},
                                                                 {"stripe_size", "5"},
                                                                 {"stripe_large_size", "31"},
                                                                 {"center", "245.5"}}});
  const std::vector<double> slice = load_npy(folder / "slice.npy").values();
  const std::vector<double> crop = load_npy(input->parent_path() / "neutron_fbp_destriped.npy").values();
  std::vector<double> found;
  std::vector<double> expected;
  for (int i = 0; i < 351 * 351; ++i) {
    const int y = 76 + i / 351;
    const int x = 76 + i % 351;
    if (std::hypot(x - 251, y - 251) > 244.5) continue;
    found.push_back(slice[y * 503 + x]);
    expected.push_back(crop[i]);
  }
  // The reference's sort left the many ties among 16-bit counts in no particular order.
  EXPECT_LT(relative_l2(found, expected), 3e-3);
}

}  // namespace
}  // namespace kiln::test::stripes
