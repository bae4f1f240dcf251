#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "reference.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

KILN_ON_EVERY_DEVICE(Center);

/// One or more rows, each (angle, column).
struct Sinogram {
  std::vector<double> degrees;
  int columns;
  std::vector<std::vector<float>> rows;
};

/// Of discs within `radius` times the width of a point near the axis.
Sinogram scan(std::vector<double> degrees, int columns, const std::vector<double>& centers,
              double radius = 0.25, unsigned seed = 1) {
  Sinogram sinogram{std::move(degrees), columns, {}};
  const auto discs = random_discs(0.04 * columns, -0.07 * columns, radius * columns, seed);
  for (const double center : centers)
    sinogram.rows.push_back(project_discs(discs, sinogram.degrees, columns, center));
  return sinogram;
}

std::vector<double> half_turn() { return even_angles(240, 0, 0.75); }

Report run_center(const TempFolder& folder, const Sinogram& sinogram, const std::string& keys,
                  const RunSettings& settings) {
  std::vector<float> values;
  std::string angles;
  for (std::int64_t a = 0; a < std::ssize(sinogram.degrees); ++a) {
    angles += fmt::format("{}\n", sinogram.degrees[a]);
    for (const auto& row : sinogram.rows) {
      values.insert(values.end(), row.begin() + a * sinogram.columns,
                    row.begin() + (a + 1) * sinogram.columns);
    }
  }
  const Shape shape{std::ssize(sinogram.degrees), std::ssize(sinogram.rows), sinogram.columns};
  save_npy(folder / "in.npy", HostArray::of(DType::float32, shape, values));
  folder.write("angles.txt", angles);
  return run_steps(folder,
                   fmt::format(R"(
- {{op: tomo.read_sinogram, path: in.npy, angles: angles.txt}}
- {{id: center, op: tomo.center, {}}}
- {{op: io.write, path: center.npy}})",
                               keys),
                   settings);
}

std::vector<double> written(const TempFolder& folder) { return load_npy(folder / "center.npy").values(); }

double found(const TempFolder& folder, const Sinogram& sinogram, const std::string& device,
             const std::string& keys = "center: auto") {
  const double center =
      reported(run_center(folder, sinogram, keys, {device}), "center", "center").as_number();
  EXPECT_THAT(written(folder), testing::ElementsAre(center));
  return center;
}

std::string refusal(const TempFolder& folder, const Sinogram& sinogram, const std::string& device,
                    const std::string& keys = "center: auto") {
  return error_of([&] { run_center(folder, sinogram, keys, {device}); });
}

TEST_P(Center, IsFoundForAnyAngles) {
  std::vector<double> shuffled = half_turn();
  std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937(1));
  std::vector<double> wrapped = even_angles(240, 270, 0.75);
  for (double& angle : wrapped) angle = std::fmod(angle, 360);
  std::vector<double> uneven = half_turn();
  for (double& angle : uneven) angle += 0.3 * std::sin(angle);
  std::vector<double> stray = half_turn();
  stray.push_back(270);
  const std::map<std::string, std::vector<double>> cases{
      {"even", half_turn()},
      {"repeated end", even_angles(181, 0, 1)},
      {"descending", even_angles(240, 90, -0.75)},
      {"full turn", even_angles(401, -33, 0.9)},
      {"many", even_angles(1499, 7, 180.0 / 1499)},
      {"few", even_angles(60, 0, 3)},
      {"golden", even_angles(700, 0, 137.50776)},
      {"shuffled", shuffled},
      {"wrapped", wrapped},
      {"stray view", stray},
      {"uneven", uneven},
  };
  for (const auto& [name, degrees] : cases) {
    EXPECT_NEAR(found(folder, scan(degrees, 201, {108.25}), GetParam()), 108.25, 0.25) << name;
  }
}

TEST_P(Center, IsFoundFarFromTheMiddleForSmallAndWideObjects) {
  unsigned seed = 0;
  for (const int columns : {256, 545}) {
    for (const double radius : {0.08, 0.3, 0.7}) {
      for (const double place : {0.25, 0.52, 0.73}) {
        const double center = place * columns;
        EXPECT_NEAR(
            found(folder, scan(even_angles(360, 0, 0.5), columns, {center}, radius, ++seed), GetParam()),
            center, 0.5)
            << columns << " columns, radius " << radius;
      }
    }
  }
}

TEST_P(Center, IsFoundForACylinderOnTheAxis) {
  const Sinogram sinogram{half_turn(), 128, {project_discs({{0, 0, 30, 0.01}}, half_turn(), 128, 70.5)}};
  EXPECT_EQ(found(folder, sinogram, GetParam()), 70.5);
}

TEST_P(Center, IsFoundWithoutDoubtOnOrdinaryScans) {
  std::mt19937 random(3);
  const auto between = [&](double low, double high) { return low + (high - low) * random() / 0x1p32; };
  for (unsigned trial = 0; trial < 36; ++trial) {
    const int columns = std::array{64, 129, 300, 545}.at(trial % 4);
    const int count = trial == 0 ? 2500 : std::array{60, 90, 181, 500}.at(random() % 4);
    const auto degrees = even_angles(count, between(0, 360), (random() % 2 == 0 ? 180.0 : 360.0) / count);
    const double center = (columns - 1) / 2.0 + between(-0.2, 0.2) * columns;
    const double field = std::min(center, columns - 1 - center);
    const double radius = between(0.3, 0.7) * field;
    const double offset = trial % 3 == 0 ? 0 : between(0, field - radius);
    const auto discs = trial % 3 == 2 ? random_discs(offset, 0, radius, trial)
                                      : std::vector<Disc>{{offset, 0, radius, 0.5 / radius}};
    std::vector<float> values = project_discs(discs, degrees, columns, center);
    if (random() % 2 == 0) {
      // The noise of 10,000 photons.
      const std::vector<float> grain = noise(std::ssize(values), trial);
      for (std::size_t i = 0; i < values.size(); ++i) values[i] += 0.01F * std::exp(values[i] / 2) * grain[i];
    }
    const Report report = run_center(folder, {degrees, columns, {values}}, "center: auto", {GetParam()});
    EXPECT_NEAR(written(folder).at(0), center, 0.5) << "trial " << trial;
    EXPECT_THAT(report.warnings, testing::IsEmpty()) << "trial " << trial;
  }
}

TEST_P(Center, OfAUniformDiscWiderThanTheFieldIsFound) {
  const auto warnings_for = [&](double radius, double center) {
    const Sinogram sinogram{
        half_turn(), 200, {project_discs({{0, 0, radius, 0.004}}, half_turn(), 200, center)}};
    const Report report = run_center(folder, sinogram, "center: auto", {GetParam()});
    EXPECT_NEAR(written(folder).at(0), center, 0.25);
    return report.warnings;
  };
  EXPECT_THAT(warnings_for(150, 70.1), testing::IsEmpty());
  EXPECT_THAT(warnings_for(190, 131.6), testing::IsEmpty());
  // Here the slopes point five pixels away, and only the values find it.
  EXPECT_THAT(warnings_for(184, 93.37), testing::ElementsAre(HasSubstr("uncertain")));
}

TEST_P(Center, IsFoundWhereTheStrongestEdgeHasNoMirrorImage) {
  // A dense shell, of which only one side is on the detector.
  const std::vector<Disc> shell = {{0, 0, 170, 0.03}, {0, 0, 160, -0.028}, {30, -20, 50, 0.001}};
  const Sinogram sinogram{half_turn(), 400, {project_discs(shell, half_turn(), 400, 262.3)}};
  EXPECT_NEAR(found(folder, sinogram, GetParam()), 262.3, 0.5);
}

TEST_P(Center, IsDoubtedWhereTheHalfTurnsDisagree) {
  Sinogram sinogram = scan(even_angles(360, 0, 1), 201, {95});
  const Sinogram moved = scan(sinogram.degrees, 201, {107});
  std::copy(moved.rows[0].begin() + 200L * 201, moved.rows[0].end(), sinogram.rows[0].begin() + 200L * 201);
  EXPECT_THAT(run_center(folder, sinogram, "center: auto", {GetParam()}).warnings,
              testing::ElementsAre(HasSubstr("uncertain")));
}

TEST_P(Center, WithstandsNoiseStripesAndLostSamples) {
  constexpr int columns = 301;
  for (unsigned seed = 1; seed <= 5; ++seed) {
    const double center = 100.3 + 17 * seed;
    Sinogram sinogram = scan(half_turn(), columns, {center}, 0.3, seed);
    std::vector<float>& values = sinogram.rows[0];
    const std::vector<float> grain = noise(std::ssize(values), seed);
    const std::vector<float> stripes = noise(columns, seed + 100);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t column = i % columns;
      values[i] += 0.03F * grain[i] + 0.01F * stripes[column] + (column >= 190 && column < 194 ? 0.5F : 0);
      if (column == 120 || i % 997 == 0) values[i] = 13.8F;
      if (column == 140 || i / columns == 3 || i % 101 == 0) values[i] = NAN;
    }
    EXPECT_NEAR(found(folder, sinogram, GetParam()), center, 0.5) << seed;
  }
}

TEST_P(Center, IsFoundForAFaintObjectAndOnATinyDetector) {
  const auto of_phantom = [&](const std::string& keys) {
    run_steps(folder,
              fmt::format(R"(
- {{id: scan, op: tomo.phantom, rows: 1, {}}}
- {{op: tomo.flat_field, inputs: {{flats: scan.flats, darks: scan.darks}}}}
- {{op: tomo.center}}
- {{op: io.write, path: center.npy}})",
                          keys),
              {GetParam()});
    return written(folder).at(0);
  };
  EXPECT_NEAR(of_phantom("columns: 1024, projections: 900, center: 400.6, value: 0.0005, photons: 1000"),
              400.6, 0.5);
  EXPECT_EQ(of_phantom("columns: 32, projections: 24, center: 14"), 14);
}

TEST_P(Center, EveryMacroValueFindsIt) {
  const Sinogram sinogram = scan(half_turn(), 201, {91.75});
  for (const int block : {32, 128, 256}) {
    EXPECT_EQ(found(folder, sinogram, GetParam(), fmt::format("macros: {{BLOCK: {}}}", block)), 91.75);
  }
}

TEST_P(Center, FollowsItsParameters) {
  const Sinogram sinogram = scan(half_turn(), 201, {90.1, 100.25, 24});
  EXPECT_EQ(found(folder, sinogram, GetParam()), 100.25);
  EXPECT_NEAR(found(folder, sinogram, GetParam(), "row: 0, search_step: 0.05"), 90.1, 0.06);
  EXPECT_NEAR(found(folder, sinogram, GetParam(), "row: 2, search_range: [15, 60]"), 24, 0.5);
}

TEST_P(Center, IsFoundForEachRowInAnySlabs) {
  Sinogram sinogram = scan(half_turn(), 201, {0, 97.5, 99.25, 0, 104});
  std::ranges::fill(sinogram.rows[0], 0);
  std::ranges::fill(sinogram.rows[3], 0);
  for (const int rows : {0, 1, 3}) {
    const Report report =
        run_center(folder, sinogram, "center: per_row", {.device = GetParam(), .slab_items = rows});
    EXPECT_THAT(written(folder), testing::ElementsAre(100, 97.5, 99.25, 99.25, 104));
    EXPECT_EQ(reported(report, "center", "center"), Value(Value::List{100.0, 97.5, 99.25, 99.25, 104.0}));
    EXPECT_THAT(report.warnings, testing::ElementsAre(HasSubstr("featureless")));
  }
}

TEST_P(Center, PassesGivenCentresOn) {
  const Sinogram sinogram = scan({0, 10}, 9, {4, 4, 4});
  EXPECT_EQ(found(folder, sinogram, GetParam(), "center: 3.3"), 3.3);
  EXPECT_EQ(found(folder, sinogram, GetParam(), "center: 8"), 8);
  run_center(folder, sinogram, "center: [1, 2.5, 3]", {.device = GetParam(), .slab_items = 2});
  EXPECT_THAT(written(folder), testing::ElementsAre(1, 2.5, 3));
}

TEST_P(Center, RefusesBadParameters) {
  const Sinogram sinogram = scan(half_turn(), 64, {32, 32});
  EXPECT_THAT(refusal(folder, sinogram, GetParam(), "center: 63.5"), HasSubstr("off the detector"));
  EXPECT_THAT(refusal(folder, sinogram, GetParam(), "center: [3, -1]"), HasSubstr("off the detector"));
  EXPECT_THAT(refusal(folder, sinogram, GetParam(), "center: [3]"), HasSubstr("has 2 rows"));
  EXPECT_THAT(refusal(folder, sinogram, GetParam(), "row: 2"), HasSubstr("rows 0 to 1"));
  EXPECT_THAT(refusal(folder, sinogram, GetParam(), "search_range: [40, 20]"),
              HasSubstr("[lowest, highest]"));
}

TEST_P(Center, AsksForACentreWhereItCannotTell) {
  const auto asks = HasSubstr("give `center`");
  EXPECT_THAT(refusal(folder, scan(even_angles(120, 0, 1), 201, {100}), GetParam()),
              AllOf(asks, HasSubstr("120.0 degrees")));
  EXPECT_THAT(refusal(folder, scan(even_angles(6, 0, 30), 201, {100}), GetParam()), asks);
  EXPECT_THAT(refusal(folder, scan(half_turn(), 201, {100}), GetParam(), "search_range: [60, 99]"),
              AllOf(asks, HasSubstr("end of the range")));

  constexpr std::size_t size = std::size_t{240} * 400;
  for (const auto& row :
       {std::vector<float>(size, 0.7F), std::vector<float>(size, NAN), noise(size, 1), noise(size, 2)}) {
    EXPECT_THAT(refusal(folder, {half_turn(), 400, {row}}, GetParam()), asks);
    EXPECT_THAT(refusal(folder, {half_turn(), 400, {row}}, GetParam(), "center: per_row"), asks);
  }
}

TEST_P(Center, OfTheToothIsInTheAcceptedRange) {
  const auto tooth = test_data("tomo/tooth.h5");
  if (!tooth) GTEST_SKIP() << "no measured data";
  const Report report = run_steps(folder,
                                  fmt::format(R"(
- {{id: read, op: tomo.read, path: '{}'}}
- {{op: tomo.flat_field, inputs: {{flats: read.flats, darks: read.darks}}}}
- {{op: tomo.center, center: per_row}}
- {{op: io.write, path: center.npy}})",
                                              std::filesystem::absolute(*tooth).string()),
                                  {.device = GetParam(), .memory = 8 << 20});
  EXPECT_THAT(written(folder), testing::Each(testing::AllOf(testing::Ge(294.5), testing::Le(296.25))));
  EXPECT_THAT(report.warnings, testing::IsEmpty());
}

TEST_P(Center, OfTheNeutronSinogramIsInTheAcceptedRange) {
  const auto sinogram = test_data("tomo/sinogram_360_neutron_image.tif");
  if (!sinogram) GTEST_SKIP() << "no measured data";
  if (!has_tiff()) GTEST_SKIP() << "built without libtiff";
  std::string angles;
  for (const double angle : even_angles(459, 0, 360.0 / 458)) angles += fmt::format("{}\n", angle);
  folder.write("angles.txt", angles);
  const Report report = run_steps(folder,
                                  fmt::format(R"(
- {{op: tomo.read_sinogram, path: '{}', angles: angles.txt}}
- {{id: log, op: tomo.minus_log, open_beam: 46904.149}}
- {{op: tomo.center}}
- {{op: io.write, path: center.npy}})",
                                              std::filesystem::absolute(*sinogram).string()),
                                  {GetParam()});
  EXPECT_THAT(written(folder), testing::ElementsAre(testing::AllOf(testing::Ge(244.5), testing::Le(246))));
  EXPECT_EQ(reported(report, "log", "floored_samples").as_int(), 99 + 115);
}

}  // namespace
}  // namespace kiln::test
