// The shipped pipelines that measure.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "formats/files/hdf5_builder.hpp"
#include "steps.hpp"

namespace kiln::test::imaging::measuring {
namespace {

KILN_ON_EVERY_DEVICE(Pores);

// A solid cylinder in air, with one channel from top to bottom. Halfway down, that has moved aside by `bend`.
struct Sample {
  static constexpr std::int64_t columns = 64;
  static constexpr std::int64_t slices = 49;
  static constexpr std::int64_t angles = 96;
  static constexpr double radius = 30;
  static constexpr double channel_radius = 6;
  static constexpr double measured_share = 0.8;
  double bend;

  void scan_to(const std::filesystem::path& path) const {
    const auto chord = [](double r, double offset) {
      return 2 * std::sqrt(std::max(r * r - offset * offset, 0.0));
    };
    std::vector<double> degrees;
    std::vector<float> counts;
    for (int angle = 0; angle < angles; ++angle) {
      degrees.push_back(180.0 * angle / angles);
      for (int slice = 0; slice < slices; ++slice) {
        const double centre = bend * (0.5 - std::abs(slice / (slices - 1.0) * 2 - 1));
        for (int column = 0; column < columns; ++column) {
          const double offset = column - (columns - 1) / 2.0;
          const double from_centre = offset - centre * std::cos(std::numbers::pi * angle / angles);
          counts.push_back(std::exp(-0.02 * (chord(radius, offset) - chord(channel_radius, from_centre))));
        }
      }
    }
    Hdf5Builder(path)
        .array("/exchange/data", HostArray::of(DType::float32, {angles, slices, columns}, counts))
        .array("/exchange/data_white",
               HostArray::of(DType::float32, {1, slices, columns}, std::vector(slices * columns, 1.0F)))
        .array("/exchange/data_dark",
               HostArray::of(DType::float32, {1, slices, columns}, std::vector(slices * columns, 0.0F)))
        .numbers("/exchange/theta", degrees);
  }

  [[nodiscard]] Report measured(const TempFolder& folder, RunSettings settings) const {
    scan_to(folder / "scan.h5");
    settings.variables = {{"input", folder / "scan.h5"},
                          {"output", folder / "distance.npy"},
                          {"center", "31.5"},
                          {"radius", fmt::format("{}", measured_share)}};
    return run_pipeline(shipped_pipeline("pores"), settings);
  }
};

TEST_P(Pores, OfAStraightChannelAreAsLongAsTheSample) {
  const Report report = Sample{0}.measured(folder, {.device = GetParam()});
  const double porosity =
      std::pow(Sample::channel_radius / (Sample::measured_share * Sample::columns / 2), 2);
  EXPECT_NEAR(number(report, "pores", "fraction"), porosity, 0.05 * porosity);
  EXPECT_EQ(number(report, "reached", "finite"), number(report, "pores", "marked"));
  EXPECT_NEAR(number(report, "crossing", "min"), Sample::slices - 1, 1e-3);
  EXPECT_NEAR(number(report, "crossing", "max"), Sample::slices - 1, 1e-3);
}

TEST_P(Pores, OfABentChannelLeadAroundItsInnerCorner) {
  constexpr double bend = 32;
  const Report report = Sample{bend}.measured(folder, {.device = GetParam()});
  const double shortest = 2 * std::hypot((Sample::slices - 1) / 2.0, bend - 2 * Sample::channel_radius);
  // The corner's place is known to a voxel.
  EXPECT_NEAR(number(report, "crossing", "min"), shortest, 2);
}

TEST_P(Pores, StayOnTheDeviceBetweenThePlugins) {
  const Report report =
      Sample{0}.measured(folder, {.device = GetParam(), .slab_items = 8, .force_copies = true});
  // Within a pass, steps on the device share their arrays.
  const auto pass_of = [&](const std::string& step) {
    return std::ranges::find_if(
               report.passes,
               [&](const PassReport& pass) { return std::ranges::count(pass.steps, step) > 0; }) -
           report.passes.begin();
  };
  EXPECT_EQ(pass_of("fbp"), pass_of("sample"));
  EXPECT_EQ(pass_of("pores"), pass_of("distance"));
  // Between those two, one volume waits for its threshold.
  EXPECT_THAT(report.passes.at(pass_of("sample")).kept,
              testing::Contains(std::pair<std::string, Value>("sample.masked", "device")));
  for (const PassReport& pass : report.passes) {
    for (const auto& [port, place] : pass.kept) {
      const bool is_a_number = testing::Value(port, testing::ContainsRegex("center|min|max|threshold"));
      EXPECT_TRUE(is_a_number || place == Value("device")) << port;
    }
  }
}

TEST_P(Pores, OfTheSimulatedSampleAreFoundAgain) {
  const Report report =
      run_pipeline(shipped_pipeline("pores_demo"), {.device = GetParam(),
                                                    .variables = {{"output", folder / "distance.npy"},
                                                                  {"picture", folder / "section.png"},
                                                                  {"side", "48"},
                                                                  {"projections", "72"},
                                                                  {"level", "0"},
                                                                  {"noise", "1"}}});
  EXPECT_NEAR(number(report, "pores", "fraction"), number(report, "truth", "mean"), 0.02);
  EXPECT_GT(number(report, "reached", "finite"), 0.9 * number(report, "pores", "marked"));
  EXPECT_GE(number(report, "crossing", "min"), 47);
  EXPECT_LT(number(report, "crossing", "mean"), 1.5 * 47);
}

TEST_P(Pores, AreCountedAndMeasuredByImageRegions) {
  std::vector<float> image = noise(element_count({40, 50}), 1);
  for (int y = 0; y < 9; ++y) {
    for (int x = 0; x < 9; ++x) {
      image[(5 + y) * 50 + 30 + x] += 100;
      image[(25 + y) * 50 + 10 + x] += 100;
    }
  }
  given(folder, "image", DType::float32, {40, 50}, image);
  const Report report =
      run_pipeline(shipped_pipeline("image_regions"),
                   {.device = GetParam(),
                    .variables = {{"input", folder / "image.npy"}, {"output", folder / "table.csv"}},
                    .slab_items = 7});
  EXPECT_EQ(number(report, "label", "count"), 2);
  // Smoothing moves no square's middle, but may take its corners.
  EXPECT_THAT(read_file(folder / "table.csv"),
              testing::ContainsRegex("\n1,(77|81),..,9,34,5,30,14,39,0,.*\n2,..,..,29,14,"));
  EXPECT_THAT(number(report, "otsu", "marked"), testing::AnyOf(2 * 77, 2 * 81));
}

}  // namespace
}  // namespace kiln::test::imaging::measuring
