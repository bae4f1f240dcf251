#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "reference.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

KILN_ON_EVERY_DEVICE(FlatField);
KILN_ON_EVERY_DEVICE(FilterOfCounts);
KILN_ON_EVERY_DEVICE(MinusLog);

struct Corrected {
  std::vector<double> values;
  Report report;

  [[nodiscard]] std::int64_t count(const char* name) const {
    return reported(report, "correct", name).as_int();
  }
};

/// Whole numbers about `mean`, so that integer types hold them too.
std::vector<float> counts(const Shape& shape, float mean, unsigned seed) {
  std::vector<float> values = noise(element_count(shape), seed);
  for (float& value : values) value = std::round(mean * (1 + 0.1F * value));
  return values;
}

template <class T>
HostArray array_as(DType dtype, const Shape& shape, const std::vector<float>& values) {
  return HostArray::of(dtype, shape, std::vector<T>(values.begin(), values.end()));
}

struct Scan {
  std::int64_t angles;
  std::int64_t rows;
  std::int64_t columns;
  std::vector<float> projections = counts({angles, rows, columns}, 800, 1);
  std::vector<float> flats = counts({3, rows, columns}, 1000, 2);
  std::vector<float> darks = counts({2, rows, columns}, 50, 3);

  void save(const TempFolder& folder) const {
    save_npy(folder / "projections.npy", HostArray::of(DType::float32, {angles, rows, columns}, projections));
    save_npy(folder / "flats.npy", HostArray::of(DType::float32, {3, rows, columns}, flats));
    save_npy(folder / "darks.npy", HostArray::of(DType::float32, {2, rows, columns}, darks));
  }
};

std::vector<double> saved_transmission(const TempFolder& folder, bool with_darks = true) {
  const HostArray flats = load_npy(folder / "flats.npy");
  return reference_transmission(load_npy(folder / "projections.npy").values(), flats.values(),
                                with_darks ? load_npy(folder / "darks.npy").values() : std::vector<double>{},
                                flats.shape[1] * flats.shape[2]);
}

Corrected run_on_counts(const char* op, const TempFolder& folder, const std::string& keys,
                        const RunSettings& settings, bool with_darks = true) {
  Report report = run_steps(folder,
                            fmt::format(R"(
- {{id: darks, op: io.read, path: darks.npy}}
- {{id: flats, op: io.read, path: flats.npy}}
- {{op: io.read, path: projections.npy}}
- {{id: correct, op: {}, inputs: {{flats: flats.array{}}}, {}}}
- {{op: io.write, path: out.npy}})",
                                        op, with_darks ? ", darks: darks.array" : "", keys),
                            settings);
  return {load_npy(folder / "out.npy").values(), std::move(report)};
}

Corrected flat_field(const TempFolder& folder, const std::string& keys, const RunSettings& settings,
                     bool with_darks = true) {
  return run_on_counts("tomo.flat_field", folder, keys, settings, with_darks);
}

Corrected minus_log(const TempFolder& folder, const HostArray& input, double open_beam,
                    const RunSettings& settings) {
  save_npy(folder / "in.npy", input);
  Report report = run_steps(folder,
                            fmt::format(R"(
- {{op: io.read, path: in.npy}}
- {{id: correct, op: tomo.minus_log, open_beam: {}}}
- {{op: io.write, path: out.npy}})",
                                        open_beam),
                            settings);
  return {load_npy(folder / "out.npy").values(), std::move(report)};
}

TEST_P(FlatField, MatchesTheFormulaInAnySlabs) {
  Scan{11, 5, 37}.save(folder);
  const auto expected = reference_attenuation(saved_transmission(folder));
  for (const int items : {0, 1, 2}) {
    const auto result = flat_field(folder, "log: true", {.device = GetParam(), .slab_items = items});
    EXPECT_LT(relative_l2(result.values, expected), 1e-6);
    EXPECT_THAT(result.report.warnings, testing::IsEmpty());
  }
}

TEST_P(FlatField, EveryMacroValueGivesTheSameResult) {
  Scan{11, 3, 364}.save(folder);
  const auto expected = reference_attenuation(saved_transmission(folder));
  for (const char* macros : {"BLOCK: 64, VECTOR: 1, FRAMES: 1", "BLOCK: 128, VECTOR: 2, FRAMES: 8",
                             "BLOCK: 256, VECTOR: 4, FRAMES: 4"}) {
    const auto result = flat_field(folder, fmt::format("macros: {{{}}}", macros), {GetParam()});
    EXPECT_LT(relative_l2(result.values, expected), 1e-6) << macros;
  }
}

TEST_P(FlatField, MixesTypes) {
  const Scan scan{5, 2, 36};
  save_npy(folder / "projections.npy", array_as<std::uint16_t>(DType::uint16, {5, 2, 36}, scan.projections));
  save_npy(folder / "flats.npy", array_as<double>(DType::float64, {3, 2, 36}, scan.flats));
  save_npy(folder / "darks.npy", array_as<std::uint8_t>(DType::uint8, {2, 2, 36}, scan.darks));
  EXPECT_LT(relative_l2(flat_field(folder, "log: true", {GetParam()}).values,
                        reference_attenuation(saved_transmission(folder))),
            1e-6);
}

TEST_P(FlatField, GivesTransmissionWithoutDarksAndClipsOnlyOnRequest) {
  Scan{11, 5, 37}.save(folder);
  std::vector<double> expected = saved_transmission(folder, false);
  ASSERT_GT(std::ranges::max(expected), 1.05);
  EXPECT_LT(relative_l2(flat_field(folder, "log: false", {GetParam()}, false).values, expected), 1e-6);
  for (double& value : expected) value = std::min(value, 1.0);
  EXPECT_LT(relative_l2(flat_field(folder, "log: false, clip: true", {GetParam()}, false).values, expected),
            1e-6);
}

TEST_P(FlatField, RepairsAndCountsAlikeInAnySlabs) {
  constexpr int pixels = 3 * 20;
  Scan scan{6, 3, 20};
  // Two flats of pixel 5 average to the third, so that losing it changes nothing.
  scan.flats[5] = (scan.flats[pixels + 5] + scan.flats[2 * pixels + 5]) / 2;
  scan.projections[4 * pixels + 50] = 0;
  scan.save(folder);
  std::vector<double> expected = saved_transmission(folder);

  scan.flats[5] = NAN;
  scan.projections[pixels + 30] = std::numeric_limits<float>::infinity();
  expected[pixels + 30] = (expected[pixels + 29] + expected[pixels + 31]) / 2;
  for (int frame = 0; frame < 3; ++frame)
    scan.flats[frame * pixels + 20] = scan.flats[frame * pixels + 45] = 7;
  for (int angle = 0; angle < 6; ++angle) {
    const int start = angle * pixels;
    expected[start + 20] = expected[start + 21];  // The first column of its row.
    expected[start + 45] = (expected[start + 44] + expected[start + 46]) / 2;
  }
  scan.save(folder);

  for (RunSettings settings :
       {RunSettings{}, RunSettings{.slab_items = 2}, RunSettings{.slab_items = 1, .members = 3},
        RunSettings{.slab_items = 1, .members = 2, .keeps_stopping = true}}) {
    settings.device = GetParam();
    const auto result = flat_field(folder, "log: true", settings);
    EXPECT_LT(relative_l2(result.values, reference_attenuation(expected)), 1e-6);
    EXPECT_EQ(result.count("dead_pixels"), 2);
    EXPECT_EQ(result.count("non_finite_references"), 1);
    EXPECT_EQ(result.count("non_finite_samples"), 1);
    EXPECT_EQ(result.count("floored_samples"), 1);
    EXPECT_EQ(result.report.warnings.size(), 4);
  }
}

TEST_P(FlatField, ADetectorWithoutBeamGivesZeros) {
  Scan scan{2, 2, 37};
  std::ranges::fill(scan.flats, 0);
  scan.save(folder);
  const auto result = flat_field(folder, "log: true", {GetParam()});
  EXPECT_THAT(result.values, testing::Each(0.0));
  EXPECT_EQ(result.count("dead_pixels"), 74);
}

TEST_P(FlatField, RefusesFramesOfAnotherSize) {
  Scan{2, 2, 9}.save(folder);
  save_npy(folder / "darks.npy", HostArray::of(DType::float32, {1, 2, 8}, counts({16}, 5, 1)));
  EXPECT_THAT(error_of([&] { flat_field(folder, "log: true", {GetParam()}); }), HasSubstr("the darks are"));
}

TEST_P(FlatField, MatchesTheMeanAttenuationOfAMeasuredScan) {
  const auto scan = test_data("tomo/k11-18014.nxs");
  const auto reference = test_data("tomo/k11_mean_attenuation.npy");
  if (!scan || !reference) GTEST_SKIP() << "no measured data";
  run_steps(folder,
            fmt::format(R"(
- id: read
  op: tomo.read
  path: '{}'
  data_path: /entry/imaging/data
  image_key_path: /entry/instrument/imaging/image_key
  angles_path: /entry/imaging/gts_theta_value
- {{op: tomo.flat_field, inputs: {{flats: read.flats, darks: read.darks}}}}
- {{op: io.write, path: out.npy}})",
                        std::filesystem::absolute(*scan).string()),
            {GetParam()});

  const std::vector<double> expected = load_npy(*reference).values();
  const std::vector<double> corrected = load_npy(folder / "out.npy").values();
  std::vector<double> mean(expected.size());
  for (std::size_t i = 0; i < corrected.size(); ++i) mean[i % mean.size()] += corrected[i] / 3001;
  EXPECT_LT(relative_l2(mean, expected), 1e-6);
}

TEST_P(FilterOfCounts, MatchesTheFormulas) {
  if (!has_barriers(GetParam())) GTEST_SKIP() << "built without Boost.Context";
  const Scan scan{5, 3, 150};
  scan.save(folder);
  save_npy(folder / "projections.npy", array_as<std::uint16_t>(DType::uint16, {5, 3, 150}, scan.projections));
  for (const bool with_darks : {true, false}) {
    const auto expected =
        reference_filter(reference_attenuation(saved_transmission(folder, with_darks)), 150, "ramp", true);
    for (const char* route : {"macros: {KERNEL: library}", "macros: {KERNEL: fused}"}) {
      const auto result =
          run_on_counts("tomo.filter", folder, route, {.device = GetParam(), .slab_items = 2}, with_darks);
      EXPECT_LT(relative_l2(result.values, expected), 2e-6) << route;
      EXPECT_THAT(result.report.warnings, testing::IsEmpty());
    }
  }
}

TEST_P(FilterOfCounts, RepairsAndCountsLikeTheFlatField) {
  if (!has_barriers(GetParam())) GTEST_SKIP() << "built without Boost.Context";
  // Flaws at random, at both edges, in the odd last angle, and in a run too long to bridge.
  constexpr std::int64_t columns = 150;
  Scan scan{5, 3, columns};
  const std::vector<float> dice = noise(std::ssize(scan.projections), 9);
  for (std::size_t i = 0; i < dice.size(); ++i) {
    if (std::abs(dice[i]) > 2) scan.projections[i] = dice[i] > 0 ? NAN : 0;
  }
  scan.projections.front() = scan.projections[columns - 1] = 0;
  scan.projections[columns] = scan.projections.back() = NAN;
  std::fill_n(scan.projections.begin() + 4 * columns + 20, 50, NAN);
  scan.darks[7] = NAN;
  for (int frame = 0; frame < 3; ++frame) {
    for (const int pixel : {40, 41, 299, 300}) scan.flats[3 * columns * frame + pixel] = 0;
  }
  scan.save(folder);

  const auto corrected = flat_field(folder, "log: true", {GetParam()});
  const auto expected = reference_filter(corrected.values, columns, "ramp", true);
  for (const char* route : {"macros: {KERNEL: library}", "macros: {KERNEL: fused}"}) {
    for (const int items : {0, 2}) {
      const auto result =
          run_on_counts("tomo.filter", folder, route, {.device = GetParam(), .slab_items = items});
      EXPECT_LT(relative_l2(result.values, expected), 1e-6) << route;
      for (const char* name :
           {"dead_pixels", "non_finite_references", "non_finite_samples", "floored_samples"}) {
        EXPECT_GT(result.count(name), 0) << name;
        EXPECT_EQ(result.count(name), corrected.count(name)) << name << ", " << route;
      }
      EXPECT_EQ(result.report.warnings, corrected.report.warnings);
    }
  }
}

TEST_P(FilterOfCounts, RefusesCountsWithoutFlats) {
  save_npy(folder / "in.npy", array_as<std::uint16_t>(DType::uint16, {2, 1, 9}, counts({18}, 500, 1)));
  const auto run = [&] {
    run_steps(folder, "[{op: io.read, path: in.npy}, {op: tomo.filter}, {op: io.write, path: out.npy}]",
              {GetParam()});
  };
  EXPECT_THAT(error_of(run), HasSubstr("connect the input `flats`"));
}

TEST_P(MinusLog, TakesAnyRank) {
  for (const Shape& shape : {Shape{}, {301}, {9, 37}, {2, 3, 5, 7}}) {
    const HostArray input = array_as<std::uint16_t>(DType::uint16, shape, counts(shape, 500, 4));
    std::vector<double> expected = input.values();
    for (double& value : expected) value /= 900.5;
    const auto result = minus_log(folder, input, 900.5, {.device = GetParam(), .slab_items = 2});
    EXPECT_LT(relative_l2(result.values, reference_attenuation(expected)), 1e-6) << shape.size();
  }
}

TEST_P(MinusLog, IsWithinTwoUlpsOverTheWholeRange) {
  std::vector<float> values = {1, 1e30F};
  for (const float each : noise(20000, 5)) {
    values.push_back(std::exp(std::max(each * 10, -13.8F)));
    values.push_back(std::exp(each / 4));
  }
  const auto input = HostArray::of(DType::float32, {std::ssize(values)}, values);
  const std::vector<double> result = minus_log(folder, input, 1, {GetParam()}).values;
  const std::vector<double> expected = reference_attenuation(input.values());
  for (std::size_t i = 0; i < values.size(); ++i) {
    ASSERT_NEAR(result[i], expected[i], 0x1p-22 * std::abs(expected[i])) << values[i];
  }
}

TEST_P(MinusLog, ReadsHalves) {
  const auto input = HostArray::of(DType::float16, {3}, std::vector<std::uint16_t>{0x3800, 0x3C00, 0x4400});
  EXPECT_LT(relative_l2(minus_log(folder, input, 1, {GetParam()}).values, reference_attenuation({0.5, 1, 4})),
            1e-6);
}

TEST_P(MinusLog, StaysFiniteAndCounts) {
  const auto input =
      HostArray::of(DType::float32, {3, 3}, std::vector<float>{0.2, NAN, 0.4, 0, -3, 1, NAN, NAN, NAN});
  for (const int items : {0, 1}) {
    const auto result = minus_log(folder, input, 1, {.device = GetParam(), .slab_items = items});
    EXPECT_LT(relative_l2(result.values, reference_attenuation({0.2, 0.3, 0.4, 0, 0, 1, 1, 1, 1})), 1e-6);
    EXPECT_EQ(result.count("non_finite_samples"), 4);
    EXPECT_EQ(result.count("floored_samples"), 2);
  }
}

}  // namespace
}  // namespace kiln::test
