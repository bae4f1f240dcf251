#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "support/pipelines.hpp"

namespace kiln::test::outliers {
namespace {

using testing::HasSubstr;

KILN_ON_EVERY_DEVICE(Outliers);

struct Rule {
  int size = 3;
  std::optional<double> threshold = {};
  bool both_signs = false;

  [[nodiscard]] std::string keys() const {
    return fmt::format("size: {}, threshold: {}, sign: {}", size,
                       threshold ? fmt::format("{}", *threshold) : "auto", both_signs ? "both" : "bright");
  }
};

int mirror(int index, std::int64_t count) {
  if (count == 1) return 0;
  while (index < 0 || index >= count) index = index < 0 ? -index : static_cast<int>(2 * count - 2 - index);
  return index;
}

struct Cleaned {
  std::vector<double> values;
  int replaced = 0;
};

Cleaned reference_cleaning(const HostArray& frames, const Rule& rule) {
  const std::vector<double> values = frames.values();
  const std::int64_t rows = frames.shape[1];
  const std::int64_t columns = frames.shape[2];
  Cleaned result{values};
  for (int i = 0; i < std::ssize(values); ++i) {
    if (std::isnan(values[i])) continue;
    std::vector<double> near;
    for (int k = 0; k < rule.size * rule.size; ++k) {
      const int y = mirror(static_cast<int>(i / columns % rows) + k / rule.size - rule.size / 2, rows);
      const int x = mirror(static_cast<int>(i % columns) + k % rule.size - rule.size / 2, columns);
      const double value = values[(i / columns / rows * rows + y) * columns + x];
      near.push_back(std::isnan(value) ? values[i] : value);
    }
    std::ranges::sort(near);
    const double median = near[near.size() / 2];
    if (values[i] < median && !rule.both_signs) continue;
    if (values[i] < median) std::ranges::reverse(near);
    const double spread = std::max({std::abs(near[near.size() - rule.size] - near[0]), std::abs(median) / 100,
                                    is_floating(frames.dtype) ? 0.0 : 1.0});
    if (std::abs(values[i] - median) > rule.threshold.value_or(5 * spread)) {
      result.values[i] = median;
      ++result.replaced;
    }
  }
  return result;
}

/// Noise of 3% about `level`. One pixel in 40 is brighter by up to its level, and as many are darker.
template <class T>
HostArray speckled(DType dtype, const Shape& shape, double level, unsigned seed = 1) {
  const std::vector<float> draws = noise(2 * element_count(shape), seed);
  std::vector<T> values;
  for (std::size_t i = 0; i < draws.size(); i += 2) {
    const double speck = std::abs(draws[i + 1]) > 1.96F ? std::fmod(draws[i + 1] * 100, 0.8) : 0;
    values.push_back(static_cast<T>(level * (1 + 0.03 * draws[i] + speck)));
  }
  return HostArray::of(dtype, shape, values);
}

void expect_cleaned(const HostArray& input, const HostArray& output, const Value& count, const Rule& rule) {
  const Cleaned expected = reference_cleaning(input, rule);
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  EXPECT_EQ(output.dtype, input.dtype);
  EXPECT_EQ(output.shape, input.shape);
  EXPECT_TRUE(std::ranges::equal(output.values(), expected.values, same));
  EXPECT_EQ(count.as_int(), expected.replaced);
}

Report clean(const TempFolder& folder, const HostArray& frames, const std::string& keys,
             const RunSettings& settings) {
  save_npy(folder / "in.npy", frames);
  return run_steps(folder,
                   fmt::format(R"(
- {{op: io.read, path: in.npy}}
- {{id: clean, op: tomo.outliers, {}}}
- {{op: io.write, path: out.npy}})",
                               keys),
                   settings);
}

/// Returns the number of pixels replaced.
std::int64_t expect_reference(const TempFolder& folder, const HostArray& frames, const Rule& rule,
                              const RunSettings& settings, const std::string& macros = "") {
  const std::string keys = fmt::format("{}, macros: {{{}}}", rule.keys(), macros);
  SCOPED_TRACE(keys + " on " + ArraySpec::of(frames.dtype, frames.shape).to_string());
  const Value count = reported(clean(folder, frames, keys, settings), "clean", "outliers");
  expect_cleaned(frames, load_npy(folder / "out.npy"), count, rule);
  return count.as_int();
}

TEST_P(Outliers, MatchesTheReferenceOnAnyShapeInAnySlabs) {
  for (const Rule& rule : {Rule{}, Rule{.size = 5, .threshold = 80.5, .both_signs = true}}) {
    EXPECT_GT(expect_reference(folder, speckled<std::uint16_t>(DType::uint16, {3, 21, 72}, 1000), rule,
                               {GetParam()}),
              20);
    for (const Shape& shape :
         std::vector<Shape>{{2, 19, 37}, {9, 1, 45}, {9, 33, 1}, {20, 2, 3}, {1, 1, 1}}) {
      for (const int items : {0, 1, 3}) {
        expect_reference(folder, speckled<std::uint16_t>(DType::uint16, shape, 1000), rule,
                         {.device = GetParam(), .slab_items = items});
      }
    }
  }
}

TEST_P(Outliers, TakesSlabsThatArriveInOverlappingPieces) {
  const HostArray frames = speckled<std::uint16_t>(DType::uint16, {2, 75, 24}, 1000);
  for (const int members : {1, 3}) {
    expect_reference(folder, frames, {},
                     {.device = GetParam(),
                      .slab_items = 16,
                      .force_copies = true,
                      .members = members,
                      .keeps_stopping = members > 1});
  }
}

TEST_P(Outliers, TakesEveryRealType) {
  const Shape shape = {2, 13, 48};
  std::vector<HostArray> stacks = {speckled<std::uint16_t>(DType::float16, shape, 12000),
                                   speckled<std::uint64_t>(DType::uint64, shape, 1e14)};
  if (GetParam() != "cpu") {
    stacks.insert(
        stacks.end(),
        {speckled<std::uint8_t>(DType::uint8, shape, 120), speckled<std::int8_t>(DType::int8, shape, -60),
         speckled<std::int16_t>(DType::int16, shape, -9000),
         speckled<std::uint32_t>(DType::uint32, shape, 2e9),
         speckled<std::int32_t>(DType::int32, shape, -1e9),
         speckled<std::int64_t>(DType::int64, shape, -1e14), speckled<double>(DType::float64, shape, 1e100)});
  }
  for (const HostArray& frames : stacks)
    EXPECT_GT(expect_reference(folder, frames, {.both_signs = true}, {GetParam()}), 0);
}

TEST_P(Outliers, EveryVariantAndSizeMatchesTheReference) {
  if (GetParam() == "cpu") GTEST_SKIP() << "the wider sweep runs on a GPU";
  const HostArray frames = speckled<std::uint16_t>(DType::uint16, {2, 35, 264}, 1000);
  for (const char* macros : {"BLOCK: 64, VECTOR: 4, PATCH_ROWS: 16", "BLOCK: 256, VECTOR: 2, PATCH_ROWS: 4"})
    expect_reference(folder, frames, {}, {GetParam()}, macros);
  for (const int size : {7, 15})
    expect_reference(folder, frames, {.size = size, .threshold = 0}, {GetParam()});
}

TEST_P(Outliers, TheAutomaticThresholdTakesZingersAndLeavesLinesAtAnyScale) {
  constexpr int side = 64;
  for (const float scale : {1e-6F, 1.0F, 1e9F}) {
    std::vector<float> values = noise(std::int64_t{side} * side, 2);
    for (float& value : values) value = scale * (1 + 0.02F * value);
    const std::vector<int> zingers = {0, 9, 20 * side + 7, 20 * side + 8, side * side - 1};
    for (const int i : zingers) values[i] *= 2;
    for (int k = 0; k < side; ++k) values[k * side + 40] += 3 * scale;
    const HostArray frame = HostArray::of(DType::float32, {1, side, side}, values);
    EXPECT_EQ(expect_reference(folder, frame, {.both_signs = true}, {GetParam()}), std::ssize(zingers));
    const std::vector<double> cleaned = load_npy(folder / "out.npy").values();
    for (const int i : zingers) EXPECT_NEAR(cleaned[i] / scale, 1, 0.06);
  }
}

TEST_P(Outliers, NanStaysAndInfinityIsReplaced) {
  const Shape shape = {2, 30, 64};
  const std::vector<double> finite = speckled<float>(DType::float32, shape, 1).values();
  std::vector<float> values(finite.begin(), finite.end());
  for (std::size_t i = 0; i < values.size(); i += 23) values[i] = std::nanf("");
  values[200] = std::numeric_limits<float>::infinity();
  values[900] = -values[200];
  expect_reference(folder, HostArray::of(DType::float32, shape, values), {.both_signs = true}, {GetParam()});
  const std::vector<double> cleaned = load_npy(folder / "out.npy").values();
  EXPECT_NEAR(cleaned[200], 1, 0.1);
  EXPECT_NEAR(cleaned[900], 1, 0.1);
}

constexpr const char* read_stacks = R"(
- {id: darks, op: io.read, path: darks.npy}
- {id: flats, op: io.read, path: flats.npy}
- {op: io.read, path: projections.npy}
- {id: clean, op: tomo.outliers, sign: both, threshold: 20, inputs: {flats: flats.array, darks: darks.array}}
)";

TEST_P(Outliers, CleansFlatsAndDarksHoweverTheWorkIsDealtOut) {
  const std::map<std::string, HostArray> stacks = {
      {"projections", speckled<float>(DType::float32, {7, 9, 48}, 800, 1)},
      {"flats", speckled<std::uint64_t>(DType::uint64, {3, 9, 48}, 1000, 2)},
      {"darks", speckled<std::uint16_t>(DType::float16, {2, 9, 48}, 22000, 3)}};
  std::string steps = read_stacks;
  for (const auto& [name, frames] : stacks) {
    save_npy(folder / (name + ".npy"), frames);
    steps += fmt::format("- {{op: io.write, inputs: {{array: clean.{0}}}, path: clean_{0}.npy}}\n", name);
  }
  for (const int members : {1, 3}) {
    for (const bool stops : {false, true}) {
      const Report report =
          run_steps(folder, steps,
                    {.device = GetParam(), .slab_items = 2, .members = members, .keeps_stopping = stops});
      for (const auto& [name, count] :
           {std::pair{"projections", "outliers"}, {"flats", "flat_outliers"}, {"darks", "dark_outliers"}}) {
        expect_cleaned(stacks.at(name), load_npy(folder / fmt::format("clean_{}.npy", name)),
                       reported(report, "clean", count), {.threshold = 20, .both_signs = true});
      }
    }
  }
}

TEST_P(Outliers, GivesTheSameInAPassAlongTheAngles) {
  const auto input = test_data("tomo/tooth.h5");
  if (!input) GTEST_SKIP() << "no test data";
  std::filesystem::copy(*input, folder / "scan.h5");
  const std::string start = R"(
- {id: read, op: tomo.read, path: scan.h5}
- {id: clean, op: tomo.outliers, sign: both, threshold: 20, inputs: {flats: read.flats, darks: read.darks}}
- {id: flat, op: tomo.flat_field, log: false, inputs: {flats: clean.flats, darks: clean.darks}}
- {op: io.write, path: out.npy}
)";
  const Report by_row = run_steps(folder, start, {.device = GetParam(), .slab_items = 1});
  const HostArray expected = load_npy(folder / "out.npy");
  ASSERT_GT(reported(by_row, "clean", "dark_outliers").as_int(), 0);
  const std::string needs_projections =
      "- {op: tomo.paganin, inputs: {transmission: flat.corrected}, delta_beta: 1, energy: 20, distance: "
      "0.01, "
      "pixel_size: 1.0e-5}";
  for (const int members : {1, 3}) {
    const Report by_angle = run_steps(folder, start + needs_projections,
                                      {.device = GetParam(), .slab_items = 40, .members = members});
    ASSERT_EQ(by_angle.passes.size(), 1U);
    EXPECT_EQ(by_angle.passes[0].items, 181);
    EXPECT_EQ(load_npy(folder / "out.npy").values(), expected.values());
    EXPECT_EQ(by_angle.steps[1].values, by_row.steps[1].values);
  }
}

TEST_P(Outliers, RefusesWhatItCannotUseAndWarnsOfLines) {
  const HostArray line = speckled<std::uint16_t>(DType::uint16, {2, 1, 9}, 1000);
  EXPECT_THAT(clean(folder, line, "size: 3", {GetParam()}).warnings,
              testing::ElementsAre(HasSubstr("give a 'threshold'")));
  EXPECT_THAT(error_of([&] { clean(folder, line, "size: 4", {GetParam()}); }), HasSubstr("must be odd"));
  for (const char* name : {"projections.npy", "darks.npy"}) save_npy(folder / name, line);
  save_npy(folder / "flats.npy", speckled<std::uint16_t>(DType::uint16, {2, 1, 8}, 1000));
  EXPECT_THAT(error_of([&] { run_steps(folder, read_stacks, {GetParam()}); }),
              HasSubstr("rows and columns must agree"));
}

}  // namespace
}  // namespace kiln::test::outliers
