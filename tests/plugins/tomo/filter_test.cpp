#include <fmt/core.h>

#include <array>
#include <cmath>
#include <limits>

#include "reference.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {
namespace {

KILN_ON_EVERY_DEVICE(Filter);

constexpr std::array<const char*, 2> routes = {"macros: {KERNEL: library}", "macros: {KERNEL: fused}"};

struct Filtered {
  std::vector<double> values;
  Report report;
};

Filtered filter(const TempFolder& folder, const HostArray& sinogram, const std::string& keys,
                const RunSettings& settings) {
  save_npy(folder / "in.npy", sinogram);
  Report report = run_steps(folder,
                            fmt::format(R"(
- {{op: io.read, path: in.npy}}
- {{id: filter, op: tomo.filter, {}}}
- {{op: io.write, path: out.npy}})",
                                        keys),
                            settings);
  return {load_npy(folder / "out.npy").values(), std::move(report)};
}

/// With an offset, so that the padding matters.
std::vector<float> samples(const Shape& shape) {
  std::vector<float> values = noise(element_count(shape), 7);
  for (float& value : values) value += 2;
  return values;
}

HostArray sinogram_of(const Shape& shape) { return HostArray::of(DType::float32, shape, samples(shape)); }

TEST_P(Filter, EveryWindowAndPaddingMatchesDirectConvolution) {
  if (!has_barriers(GetParam())) GTEST_SKIP() << "built without Boost.Context";
  const HostArray sinogram = sinogram_of({7, 3, 45});
  for (const char* name : {"ramp", "shepp-logan", "shepp_logan", "cosine", "hamming", "hann"}) {
    for (const bool edge : {true, false}) {
      const auto expected = reference_filter(sinogram.values(), 45, name, edge);
      for (const char* route : routes) {
        const auto keys = fmt::format("filter: {}, padding: {}, {}", name, edge ? "edge" : "zero", route);
        EXPECT_LT(relative_l2(filter(folder, sinogram, keys, {GetParam()}).values, expected), 2e-6) << keys;
      }
    }
  }
}

TEST_P(Filter, TakesAnyShapeInAnySlabs) {
  // The last needs several chunks, of which the last is short.
  for (const Shape& shape : {Shape{1, 1, 1}, {2, 1, 2}, {1, 4, 3}, {5, 2, 64}, {4, 3, 65}, {27, 7, 545}}) {
    const HostArray sinogram = sinogram_of(shape);
    const auto expected = reference_filter(sinogram.values(), shape[2], "ramp", true);
    for (const int rows : {0, 1, 3}) {
      const auto result =
          filter(folder, sinogram, "filter: ramp", {.device = GetParam(), .slab_items = rows});
      EXPECT_LT(relative_l2(result.values, expected), 1e-5) << shape[2] << " columns in slabs of " << rows;
    }
  }
}

TEST_P(Filter, EveryMacroValueGivesTheSameRows) {
  if (!has_barriers(GetParam())) GTEST_SKIP() << "built without Boost.Context";
  const HostArray sinogram = sinogram_of({5, 2, 1030});
  const auto expected = reference_filter(sinogram.values(), 1030, "ramp", true);
  for (const char* macros : {"LINE_THREADS: 1, LINE_VECTOR: 1", "LINE_THREADS: 128, LINE_VECTOR: 2",
                             "LINE_THREADS: 256, LINE_VECTOR: 1", "LINE_THREADS: 512, LINE_VECTOR: 2",
                             "FFT_POINTS: 16, TWIDDLE_STEP: 1, POINT_REGISTERS: 5",
                             "FFT_POINTS: 32, TWIDDLE_STEP: 1, POINT_REGISTERS: 8"}) {
    const auto result = filter(folder, sinogram, fmt::format("macros: {{{}}}", macros), {GetParam()});
    EXPECT_LT(relative_l2(result.values, expected), 2e-6) << macros;
  }
}

TEST_P(Filter, TheFusedKernelTakesShortAndLongRows) {
  if (!has_barriers(GetParam())) GTEST_SKIP() << "built without Boost.Context";
  // Each size of the innermost stage, and the narrowest and the widest rows of a length.
  const std::vector<std::pair<int, int>> cases = {{9, 16},  {16, 16},   {17, 16},   {64, 16},
                                                  {65, 16}, {1025, 16}, {2048, 16}, {4097, 32}};
  for (const auto& [columns, points] : cases) {
    const HostArray sinogram = sinogram_of({3, columns < 2000 ? 2 : 1, columns});
    const auto result =
        filter(folder, sinogram, fmt::format("macros: {{FFT_POINTS: {}}}", points), {GetParam()});
    EXPECT_LT(relative_l2(result.values, reference_filter(sinogram.values(), columns, "ramp", true)), 1e-6)
        << columns << " columns, " << points << " points";
  }
}

TEST_P(Filter, RowsTooLongForTheFusedKernelTakeTheLibrary) {
  const HostArray sinogram = sinogram_of({1, 1, 8193});
  EXPECT_EQ(filter(folder, sinogram, "filter: ramp", {GetParam()}).report.steps[1].kernels.size(), 3);
  EXPECT_THAT(error_of([&] { filter(folder, sinogram, routes[1], {GetParam()}); }),
              testing::HasSubstr("16384"));
}

TEST_P(Filter, AHugeSliceLeavesItsNeighbourAlone) {
  std::vector<float> values = samples({1, 2, 33});
  for (int column = 0; column < 33; ++column) values[column] *= 1e12F;
  const HostArray sinogram = HostArray::of(DType::float32, {1, 2, 33}, values);
  const auto result = filter(folder, sinogram, "filter: ramp", {GetParam()}).values;
  const auto expected = reference_filter(sinogram.values(), 33, "ramp", true);
  EXPECT_LT(relative_l2(std::span(result).subspan(33), std::span(expected).subspan(33)), 2e-6);
}

TEST_P(Filter, InterpolatesAndCountsSamplesThatAreNotFinite) {
  if (!has_barriers(GetParam())) GTEST_SKIP() << "built without Boost.Context";
  const Shape shape{3, 2, 40};
  std::vector<float> flawed = samples(shape);
  std::vector<double> mended(flawed.begin(), flawed.end());
  flawed[0] = flawed[90] = flawed[91] = NAN;
  flawed[239] = std::numeric_limits<float>::infinity();
  mended[0] = mended[1];
  mended[90] = (2 * mended[89] + mended[92]) / 3;
  mended[91] = (mended[89] + 2 * mended[92]) / 3;
  mended[239] = mended[238];
  std::fill_n(flawed.begin() + 120, 40, NAN);
  std::fill_n(mended.begin() + 120, 40, 0);

  for (const auto& [route, rows] :
       {std::pair{routes[0], 0}, {routes[0], 1}, {routes[1], 0}, {routes[1], 1}}) {
    const auto result = filter(folder, HostArray::of(DType::float32, shape, flawed), route,
                               {.device = GetParam(), .slab_items = rows});
    EXPECT_LT(relative_l2(result.values, reference_filter(mended, 40, "ramp", true)), 2e-6);
    EXPECT_EQ(reported(result.report, "filter", "non_finite_samples").as_int(), 44);
    EXPECT_THAT(result.report.warnings, testing::ElementsAre(testing::HasSubstr("not finite")));
  }
}

}  // namespace
}  // namespace kiln::test
