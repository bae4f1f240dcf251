// Full turns about an axis near an edge: finding the overlap, and reconstructing the whole field.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "plugins/tomo/reference.hpp"
#include "plugins/tomo_backproject/scan.hpp"

namespace kiln::test {
namespace half_acquisition {

using testing::HasSubstr;
using testing::IsEmpty;

Scan scan_of(const std::vector<Disc>& discs, int columns, double center,
             std::vector<double> degrees = even_angles(360, 0, 1)) {
  std::vector<float> sinogram = project_discs(discs, degrees, columns, center);
  return {std::move(degrees), 1, columns, {center}, std::move(sinogram)};
}

/// Scaled so that the largest attenuation is 2, with white noise, stripes, a flickering beam and two dead
/// columns.
Scan spoiled(Scan scan, float level, unsigned seed) {
  const float scale = 2 / std::max(1.0F, std::ranges::max(scan.sinogram));
  const std::vector<float> white = noise(std::ssize(scan.sinogram), seed);
  const std::vector<float> stripes = noise(scan.columns, seed + 1);
  const std::vector<float> flicker = noise(std::ssize(scan.degrees), seed + 2);
  for (std::size_t i = 0; i < white.size(); ++i) {
    const std::size_t column = i % scan.columns;
    const float stripe = stripes[column] * (column % 17 < 3 ? 8.0F : 1.0F);
    scan.sinogram[i] = scan.sinogram[i] * scale + level * (white[i] + stripe + flicker[i / scan.columns]);
    if (column == 9 || column + 12 == static_cast<std::size_t>(scan.columns))
      scan.sinogram[i] = i % 2 == 0 ? 13.8F : NAN;
  }
  return scan;
}

Report search(const Scan& scan, const std::string& device, const std::string& keys = "center: auto") {
  const TempFolder folder;
  return run_steps(folder,
                   read_step(folder, scan) + fmt::format(R"(
  - {{id: center, op: tomo.center, half_acquisition: true, {}}}
  - {{op: io.write, path: center.npy}})",
                                                         keys),
                   {.device = device});
}

double center_in(const Report& report) { return reported(report, "center", "center").as_number(); }

KILN_ON_EVERY_DEVICE(OverlapSearch);

TEST_P(OverlapSearch, FindsEitherSideThroughNoiseAndStripes) {
  unsigned seed = 0;
  for (const double center : {14.3, 40.62, 150.1, 250.85, 283.4}) {
    const double radius = 0.85 * std::max(center, 300 - center);
    const Scan clean = scan_of(random_discs(8, -11, radius, ++seed), 301, center);
    const Report report = search(clean, GetParam());
    EXPECT_NEAR(center_in(report), center, 0.05);
    EXPECT_NEAR(reported(report, "center", "overlap").as_number(), 2 * std::min(center, 300 - center) + 1,
                0.1);
    EXPECT_EQ(reported(report, "center", "side"), center < 150 ? "left" : "right");
    EXPECT_THAT(report.warnings, IsEmpty());
    EXPECT_NEAR(center_in(search(spoiled(clean, 0.01F, seed), GetParam())), center, 0.3);
  }
}

TEST_P(OverlapSearch, IsNotMisledByAirInTheOverlap) {
  const Scan clean = scan_of({{120, 30, 25, 0.02}, {-60, 140, 12, 0.03}}, 256, 221.7);
  EXPECT_NEAR(center_in(search(clean, GetParam())), 221.7, 0.05);
  const Report report = search(spoiled(clean, 0.02F, 1), GetParam());
  EXPECT_NEAR(center_in(report), 221.7, 0.25);
  EXPECT_THAT(report.warnings, IsEmpty());
}

TEST_P(OverlapSearch, TakesAnyAnglesOfAFullTurn) {
  std::vector<double> shuffled = even_angles(300, -100, 1.2);
  std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937(1));
  for (const auto& degrees :
       {even_angles(361, 0, 1), even_angles(333, 45, -360.0 / 333), even_angles(500, 0, 137.50776),
        even_angles(400, 0, 1), even_angles(60, 0, 6), shuffled}) {
    const Scan scan = scan_of(random_discs(4, 9, 110, 1), 160, 25.4, degrees);
    EXPECT_NEAR(center_in(search(scan, GetParam())), 25.4, 0.15) << degrees.size();
  }
}

TEST_P(OverlapSearch, WarnsThatAnObjectRoundAboutTheAxisSaysLittle) {
  const Report report = search(scan_of({{0, 0, 150, 0.01}}, 200, 170.3), GetParam());
  EXPECT_NEAR(center_in(report), 170.3, 0.1);
  EXPECT_THAT(report.warnings, testing::ElementsAre(HasSubstr("uncertain")));
}

TEST_P(OverlapSearch, ComesCloseOnAPlainCylinderAndWarns) {
  for (const double center : {20.6, 378.4}) {
    const Report report = search(spoiled(scan_of({{40, 0, 300, 0.01}}, 400, center), 0.005F, 1), GetParam());
    EXPECT_NEAR(center_in(report), center, 1);
    EXPECT_THAT(report.warnings, testing::ElementsAre(HasSubstr("uncertain")));
  }
}

TEST_P(OverlapSearch, DoesNotTakeASwayingWallForTheAxis) {
  const std::vector<Disc> tube = {{10, 0, 400, 0.005}, {10, 0, 320, -0.005}};
  const std::vector<Disc> cylinder = {{20, 0, 400, 0.0025}};
  for (const auto& [discs, level] : {std::pair(tube, 0.01F), std::pair(cylinder, 0.003F)}) {
    for (unsigned seed = 1; seed <= 4; ++seed) {
      Scan scan = scan_of(discs, 512, 40.6, even_angles(720, 0, 0.5));
      const std::vector<float> white = noise(std::ssize(scan.sinogram), seed);
      for (std::size_t i = 0; i < white.size(); ++i) scan.sinogram[i] += level * white[i];
      EXPECT_NEAR(center_in(search(scan, GetParam())), 40.6, 1.5) << level << ", seed " << seed;
    }
  }
}

TEST_P(OverlapSearch, AsksForACentreWhereItCannotTell) {
  const auto refusal = [&](const Scan& scan, const std::string& keys = "center: auto") {
    return error_of([&] { search(scan, GetParam(), keys); });
  };
  const auto discs = random_discs(4, 9, 110, 1);
  EXPECT_THAT(refusal(scan_of(discs, 160, 25, even_angles(181, 0, 1))), HasSubstr("covers 180.0 degrees"));
  EXPECT_THAT(refusal(scan_of(discs, 160, 25, even_angles(12, 0, 30))), HasSubstr("has 12 angles"));
  EXPECT_THAT(refusal(scan_of(discs, 160, 25), "search_range: [100, 159]"), HasSubstr("give `center`"));
  const Scan air = scan_of({}, 160, 25);
  EXPECT_THAT(refusal(air), HasSubstr("give `center`"));
  for (const unsigned seed : {1, 2, 3})
    EXPECT_THAT(refusal(spoiled(air, 0.05F, seed)), HasSubstr("give `center`"));
}

TEST_P(OverlapSearch, FindsTheAxisOfTheNeutronScanFromEitherPartOfItsDetector) {
  const auto input = test_data("tomo/sinogram_360_neutron_image.tif");
  if (!input) GTEST_SKIP() << "no test data";
  if (!has_tiff()) GTEST_SKIP() << "built without libtiff";
  std::filesystem::copy(*input, folder / "counts.tif");
  run_steps(folder, "  - {op: io.read, path: counts.tif}\n  - {op: io.write, path: counts.npy}");
  const std::vector<double> counts = load_npy(folder / "counts.npy").values();
  for (const auto& [first, end] : {std::pair(0, 262), std::pair(0, 330), std::pair(215, 503)}) {
    Scan scan{even_angles(459, 0, 360.0 / 458), 1, end - first, {}, {}};
    for (int i = 0; i < std::ssize(counts); ++i) {
      if (i % 503 >= first && i % 503 < end)
        scan.sinogram.push_back(-std::log(std::max(counts[i] / 46904, 1e-6)));
    }
    const Report report = search(scan, GetParam());
    EXPECT_NEAR(first + center_in(report), 245.25, 0.75);
    EXPECT_THAT(report.warnings, IsEmpty());
  }
}

/// Weights each row, extends it with zeros beyond the near edge, and filters and sums that in float64.
std::vector<double> reference_volume(const Scan& scan) {
  const int width = scan.columns;
  Scan wide = scan;
  wide.columns = 2 * width;
  std::vector<double> rows(2 * scan.sinogram.size());
  for (std::size_t line = 0; line < scan.degrees.size() * scan.rows; ++line) {
    const double center = scan.centers[line % scan.rows];
    const bool is_left = center < (width - 1) / 2.0;
    wide.centers[line % scan.rows] = center + (is_left ? width : 0);
    for (int column = 0; column < width; ++column) {
      const double from_edge = (is_left ? column : width - 1 - column) + 0.5;
      const double t = std::min(1.0, from_edge / (2 * std::min(center, width - 1 - center) + 1));
      rows[(2 * line + is_left) * width + column] =
          (6 * std::pow(t, 5) - 15 * std::pow(t, 4) + 10 * std::pow(t, 3)) *
          scan.sinogram[line * width + column];
    }
  }
  const std::vector<double> weights(scan.degrees.size(), 2 * std::numbers::pi / scan.degrees.size());
  return reference_backprojection(wide, reference_filter(rows, wide.columns, "ramp", true), weights);
}

KILN_ON_EVERY_DEVICE(HalfAcquisition);

TEST_P(HalfAcquisition, MatchesFloat64WithTheAxisOnEitherSide) {
  Scan scan = noisy_scan(75, 7, 45, 1);
  scan.degrees = even_angles(75, 10, 4.8);
  scan.centers = {6.25, 38.25, 0, 44, 22, 7.25, 30.6};
  scan.size = 81;
  const std::vector<double> expected = reference_volume(scan);
  const bool is_gpu = device(GetParam()).target().arch > 0;
  for (const std::string route : {"library", "fused"}) {
    if (route == "fused" && !has_barriers(GetParam())) continue;
    const std::string keys =
        "op: tomo.fbp, half_acquisition: true, macros: {filter_pack.KERNEL: " + route + "}";
    const auto exact = reconstruct(scan, keys + ", accuracy: exact", {.device = GetParam(), .slab_items = 3});
    EXPECT_LT(worst_slice_error(exact.volume, expected, scan.rows), 1e-4) << route;
    if (is_gpu) {
      EXPECT_LT(worst_slice_error(reconstruct(scan, keys, {GetParam()}).volume, expected, scan.rows), 3e-3);
    }
    Scan flawed = scan;
    for (const int sample : {0, 44, 45, 89, 1000}) flawed.sinogram[sample] = NAN;
    const auto repaired = reconstruct(flawed, keys + ", accuracy: exact", {GetParam()});
    EXPECT_EQ(reported(repaired.report, "sum", "non_finite_samples"), 5) << route;
    EXPECT_LT(worst_slice_error(repaired.volume, expected, scan.rows), 0.05) << route;
  }
}

TEST_P(HalfAcquisition, GivesADiscItsOwnValueWithNoRingAtTheOverlap) {
  for (const auto& [center, side] : {std::pair(15.3, 226), std::pair(104.5, 210)}) {
    run_steps(folder,
              fmt::format(R"(
  - {{id: scan, op: tomo.phantom_sinogram, half_acquisition: true, columns: 128, rows: 5, projections: 401, center: {0},
     kind: disk, value: 1}}
  - {{id: center, op: tomo.center, center: {0}, half_acquisition: true}}
  - {{op: tomo.fbp, inputs: {{sinogram: scan, center: center}}}}
  - {{op: io.write, path: out.npy}})",
                          center),
              {GetParam()});
    const HostArray volume = load_npy(folder / "out.npy");
    ASSERT_EQ(volume.shape, (Shape{5, side, side}));
    const std::vector<double> values = volume.values();
    double worst = 0;
    for (int i = 0; i < side * side; ++i) {
      if (distance_from_axis(i, side) < 0.35 * side) worst = std::max(worst, std::abs(values[i] - 1));
    }
    EXPECT_LT(worst, 0.01) << center;
  }
}

TEST_P(HalfAcquisition, GoesFromCountsToThePhantomWithTheCentreSearched) {
  const Report report = run_steps(folder, R"(
  - {id: scan, op: tomo.phantom, half_acquisition: true, columns: 100, rows: 3, projections: 500, center: 16.4}
  - {id: center, op: tomo.center, inputs: {flats: scan.flats, darks: scan.darks}, half_acquisition: true}
  - {op: tomo.fbp, inputs: {sinogram: scan, flats: scan.flats, darks: scan.darks, center: center}, mask: true}
  - {op: io.write, path: found.npy}
  - {op: tomo.phantom_volume, half_acquisition: true, columns: 100, rows: 3, center: 16.4, size: 200}
  - {op: io.write, path: true.npy})",
                                  {GetParam()});
  EXPECT_NEAR(center_in(report), 16.4, 0.1);
  EXPECT_THAT(report.warnings, IsEmpty());
  const std::vector<double> found = load_npy(folder / "found.npy").values();
  ASSERT_EQ(found.size(), 3 * 200 * 200);
  EXPECT_LT(relative_l2(found, load_npy(folder / "true.npy").values()), 0.2);
  EXPECT_EQ(found[100 * 200 + 15], 0) << "the mask follows the field, whose radius is 83";
  EXPECT_NE(found[100 * 200 + 18], 0);
}

TEST_P(HalfAcquisition, RefusesAHalfTurn) {
  const auto run = [&] {
    reconstruct(noisy_scan(90, 1, 20, 1), "op: tomo.fbp, half_acquisition: true", {GetParam()});
  };
  EXPECT_THAT(error_of(run), HasSubstr("needs a full turn, but the angles cover 178.0 degrees"));
}

}  // namespace half_acquisition
}  // namespace kiln::test
