#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "reference.hpp"
#include "support/pipelines.hpp"

namespace kiln::test::paganin {
namespace {

using std::numbers::pi;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

KILN_ON_EVERY_DEVICE(Paganin);

constexpr const char* beam = "energy: 25, distance: 0.1, pixel_size: 2.0e-6";
constexpr double wavelength = 1.23984e-9 / 25;
constexpr double distance = 0.1;
constexpr double pixel = 2e-6;

/// The gain is 1 / (1 + strength f^2), with f in cycles per pixel.
double strength(double delta_beta) { return pi * wavelength * distance * delta_beta / (pixel * pixel); }

/// The filter's taps for each distance in rows and columns, by summing its gain over a far larger period.
std::vector<std::vector<double>> taps_of(double delta_beta, int reach) {
  constexpr int period = 400;
  const auto cosine = [](int k, int distance) { return std::cos(2 * pi * k * distance / period) / period; };
  std::vector<std::vector<double>> taps(reach, std::vector<double>(reach));
  std::vector<std::vector<double>> cosines(period, std::vector<double>(reach));
  for (int k = 0; k < period; ++k) {
    for (int d = 0; d < reach; ++d) cosines[k][d] = cosine(k, d);
  }
  const auto squared = [](int k) { return std::pow(std::min(k, period - k) / double{period}, 2); };
  for (int v = 0; v < period; ++v) {
    std::vector<double> across(reach);
    for (int u = 0; u < period; ++u) {
      const double gain = 1 / (1 + strength(delta_beta) * (squared(u) + squared(v)));
      for (int x = 0; x < reach; ++x) across[x] += gain * cosines[u][x];
    }
    for (int y = 0; y < reach; ++y) {
      for (int x = 0; x < reach; ++x) taps[y][x] += across[x] * cosines[v][y];
    }
  }
  return taps;
}

/// Direct convolution of frames whose edges go on for ever.
std::vector<double> convolved(const HostArray& frames, const std::vector<std::vector<double>>& taps) {
  const std::vector<double> in = frames.values();
  const auto rows = static_cast<int>(frames.shape[1]);
  const auto columns = static_cast<int>(frames.shape[2]);
  const auto reach = static_cast<int>(taps.size());
  std::vector<double> out(in.size());
  for (int i = 0; i < std::ssize(in); ++i) {
    const int frame = i / (rows * columns);
    out[i] = in[i];
    for (int y = 1 - reach; y < reach; ++y) {
      const double* row =
          &in[std::size_t(frame * rows + std::clamp(i / columns % rows + y, 0, rows - 1)) * columns];
      const double* weights = taps[std::abs(y)].data();
      for (int x = 1 - reach; x < reach; ++x)
        out[i] += weights[std::abs(x)] * (row[std::clamp(i % columns + x, 0, columns - 1)] - in[i]);
    }
  }
  return out;
}

/// Noise on a slope, so that opposite edges differ.
std::vector<float> rough_transmission(const Shape& shape) {
  std::vector<float> values = noise(element_count(shape), 5);
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] = 0.4F + 0.05F * values[i] + 0.3F * static_cast<float>(i % shape[2]) / shape[2] +
                0.2F * static_cast<float>(i / shape[2] % shape[1]) / shape[1];
  }
  return values;
}

struct Retrieved {
  HostArray array;
  Report report;
};

Retrieved retrieve(const TempFolder& folder, const HostArray& input, const std::string& keys,
                   const RunSettings& settings) {
  save_npy(folder / "in.npy", input);
  Report report = run_steps(folder,
                            fmt::format(R"(
- {{op: io.read, path: in.npy}}
- {{op: tomo.paganin, {}}}
- {{op: io.write, path: out.npy}})",
                                        keys),
                            settings);
  return {load_npy(folder / "out.npy"), std::move(report)};
}

TEST_P(Paganin, MatchesDirectConvolutionWithEndlessEdges) {
  const auto taps = taps_of(60, 36);
  for (const Shape& shape : {Shape{2, 9, 21}, Shape{1, 14, 12}, Shape{3, 1, 17}, Shape{2, 5, 1}}) {
    const HostArray input = HostArray::of(DType::float32, shape, rough_transmission(shape));
    const std::vector<double> expected = convolved(input, taps);
    const std::string keys = fmt::format("{}, delta_beta: 60", beam);
    EXPECT_LT(relative_l2(retrieve(folder, input, keys, {GetParam()}).array.values(), expected), 2e-5);
    EXPECT_LT(relative_l2(retrieve(folder, input, keys + ", log: true", {GetParam()}).array.values(),
                          reference_attenuation(expected)),
              4e-5);
  }
}

// By the transport of intensity, I = T - (lambda z (delta/beta) / 4 pi) laplacian T.
TEST_P(Paganin, UndoesPropagationOfAHomogeneousSample) {
  const Shape shape = {1, 75, 90};
  constexpr double variance = 25;
  std::vector<float> intensity;
  std::vector<double> contact;
  for (int i = 0; i < element_count(shape); ++i) {
    const int row = i / 90;
    const double r2 = std::pow(row - 36.3, 2) + std::pow(i % 90 - 47.6, 2);
    const double dip = 0.3 * std::exp(-r2 / (2 * variance));
    const double laplacian = -dip * (r2 / variance - 2) / variance;
    contact.push_back(1 - dip);
    intensity.push_back(static_cast<float>(1 - dip - strength(200) / (4 * pi * pi) * laplacian));
  }
  const HostArray input = HostArray::of(DType::float32, shape, intensity);
  const auto result = retrieve(folder, input, fmt::format("{}, delta_beta: 200", beam), {GetParam()});
  EXPECT_GT(relative_l2(input.values(), contact), 2e-2);
  EXPECT_LT(relative_l2(result.array.values(), contact), 1e-6);
  EXPECT_NEAR(reported(result.report, "paganin", "blur_pixels").as_number(), 4.442, 1e-3);
}

TEST_P(Paganin, EachProjectionHasTheSameBitsAndCountsHoweverItIsDealtOut) {
  const Shape shape = {7, 11, 30};
  std::vector<float> values = rough_transmission(shape);
  values.front() = values[400] = values.back() = NAN;
  std::fill_n(values.begin() + 990, 330, 0);
  const HostArray input = HostArray::of(DType::float32, shape, values);
  const std::string keys = fmt::format("{}, delta_beta: 60, log: true", beam);
  const HostArray whole = retrieve(folder, input, keys, {GetParam()}).array;
  EXPECT_THAT(whole.values(), testing::Each(testing::Gt(0)));
  for (RunSettings settings : {RunSettings{.slab_items = 1}, RunSettings{.slab_items = 2, .members = 3},
                               RunSettings{.slab_items = 3, .members = 2, .keeps_stopping = true}}) {
    settings.device = GetParam();
    const auto result = retrieve(folder, input, keys, settings);
    EXPECT_EQ(result.array.values(), whole.values());
    EXPECT_EQ(reported(result.report, "paganin", "non_finite_samples").as_int(), 3);
    EXPECT_EQ(reported(result.report, "paganin", "floored_samples").as_int(), 330);
  }
}

TEST_P(Paganin, EveryMacroValueGivesTheSameResult) {
  const Shape shape = {2, 6, 1100};
  const HostArray input = HostArray::of(DType::float32, shape, rough_transmission(shape));
  const std::string keys = fmt::format("{}, delta_beta: 20", beam);
  const auto expected = retrieve(folder, input, keys, {GetParam()}).array.values();
  for (const int threads : GetParam() == "cpu" ? std::vector{128} : std::vector{1, 128, 512}) {
    const auto result =
        retrieve(folder, input, fmt::format("{}, macros: {{LINE_THREADS: {}}}", keys, threads), {GetParam()});
    EXPECT_LT(relative_l2(result.array.values(), expected), 1e-6);
  }
}

TEST_P(Paganin, AsksForWhatIsUnknownAndDoubtsWrongUnits) {
  const HostArray input = HostArray::of(DType::float32, {1, 2, 8}, rough_transmission({1, 2, 8}));
  const auto run = [&](const std::string& keys) {
    return retrieve(folder, input, "delta_beta: 100, " + keys, {GetParam()});
  };
  const auto refusal = [&](const std::string& keys) { return error_of([&] { run(keys); }); };
  EXPECT_THAT(refusal("distance: 1"),
              AllOf(HasSubstr("`energy` (of the photons, in keV)"), HasSubstr("`pixel_size`")));
  EXPECT_THAT(refusal("energy: 20, pixel_size: 1e-6"), HasSubstr("set them: `distance`"));
  EXPECT_THAT(refusal("energy: 20, distance: 5000, pixel_size: 1e-6"), HasSubstr("check their units"));
  EXPECT_THAT(run("energy: 20, distance: 1, pixel_size: 6.5").report.warnings,
              ElementsAre(HasSubstr("pixels of 6.5 m")));
}

}  // namespace
}  // namespace kiln::test::paganin
