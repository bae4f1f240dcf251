// The iterative methods against float64, against known objects, and however their slabs are dealt out.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/files.hpp"
#include "plugins/tomo/reference.hpp"
#include "plugins/tomo_backproject/rays.hpp"

namespace kiln::test {
namespace iterating {

using testing::HasSubstr;

const std::vector<std::string> algorithms = {"sirt", "cgls", "tv"};
/// The methods as textbooks give them.
const std::string plain = "accuracy: exact, ripple: false, margin: 0, ";

/// Every scan has 2 to 4 rows, so that the CPU compiles one variant of each kernel.
Scan scan_of(const std::vector<std::vector<Disc>>& slices, const Vector& degrees, int columns,
             double center) {
  Scan scan{degrees, static_cast<int>(slices.size()), columns, {center}, {}};
  scan.sinogram.resize(degrees.size() * slices.size() * columns);
  for (int row = 0; row < scan.rows; ++row) {
    const std::vector<float> lines = project_discs(slices[row], degrees, columns, center);
    for (std::size_t i = 0; i < lines.size(); ++i)
      scan.sinogram[(i / columns * scan.rows + row) * columns + i % columns] = lines[i];
  }
  return scan;
}

Reconstruction solve(const Scan& scan, const std::string& keys, const RunSettings& settings) {
  return reconstruct(scan, "op: tomo.iterative, " + keys, settings);
}

Vector residuals_of(const Reconstruction& result) {
  const Value list = reported(result.report, "sum", "residuals");
  Vector residuals;
  for (const Value& residual : list.as_list()) residuals.push_back(residual.as_number());
  return residuals;
}

/// The pixels of one slice from `inner` up to `outer` pixels from the axis.
Vector ring_of(const Vector& volume, int side, int row, double inner, double outer) {
  Vector pixels;
  for (int i = row * side * side; i < (row + 1) * side * side; ++i) {
    if (distance_from_axis(i, side) >= inner && distance_from_axis(i, side) < outer)
      pixels.push_back(volume[i]);
  }
  return pixels;
}

double mean_of(const Vector& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double error_from(const Vector& values, double truth) {
  return relative_l2(values, Vector(values.size(), truth));
}

template <class Method>
Vector each_slice(const Scan& scan, const Method& method) {
  Vector volume;
  for (int row = 0; row < scan.rows; ++row) {
    const Vector slice = method(Rays(scan, row), row_of(scan, row));
    volume.insert(volume.end(), slice.begin(), slice.end());
  }
  return volume;
}

KILN_ON_EVERY_DEVICE(Iterative);

TEST_P(Iterative, SirtAndCglsFollowFloat64WithEachRowsOwnCentre) {
  Scan scan = noisy_scan(14, 3, 17, 1);
  scan.centers = {7.3, 9.3, 8.3};
  scan.size = 19;
  const Vector zeros(361);
  const Reconstruction sirt =
      solve(scan, plain + "algorithm: sirt, iterations: 9, min_value: -0.01, max_value: 0.04",
            {.device = GetParam()});
  double misfit = 0;
  const Vector expected = each_slice(scan, [&](const Rays& rays, const Vector& data) {
    Vector image = rays.sirt(data, zeros, 9, -0.01, 0.04);
    const Vector found = rays.project(image);
    for (std::size_t i = 0; i < data.size(); ++i) misfit += std::pow(data[i] - found[i], 2);
    return image;
  });
  EXPECT_LT(worst_slice_error(sirt.volume, expected, scan.rows), 1e-5);
  const double norm =
      std::inner_product(scan.sinogram.begin(), scan.sinogram.end(), scan.sinogram.begin(), 0.0);
  EXPECT_THAT(residuals_of(sirt), testing::SizeIs(10));
  EXPECT_NEAR(residuals_of(sirt).front(), 1, 1e-6);
  EXPECT_NEAR(reported(sirt.report, "sum", "residual").as_number(), std::sqrt(misfit / norm), 1e-5);

  EXPECT_LT(
      worst_slice_error(
          solve(scan, plain + "algorithm: cgls, iterations: 5", {.device = GetParam()}).volume,
          each_slice(scan, [&](const Rays& rays, const Vector& data) { return rays.cgls(data, zeros, 5); }),
          scan.rows),
      1e-4);
}

TEST_P(Iterative, TotalVariationReachesTheMinimumThatTheManualStates) {
  Scan scan = scan_of({{{0, 0, 4, 1}, {1, 1, 2, 1}}, {{1, -1, 3, 5}}}, even_angles(9, 0, 20), 12, 5.3);
  const std::vector<float> jitter = noise(std::ssize(scan.sinogram), 2);
  for (std::size_t i = 0; i < jitter.size(); ++i) scan.sinogram[i] += 0.3f * jitter[i];
  const Vector expected = each_slice(scan, [&](const Rays& rays, const Vector& data) {
    double noise = 0;
    for (std::size_t i = 0; i < data.size(); ++i) {
      const double curvature = data[i % 12 > 0 ? i - 1 : i] - 2 * data[i] + data[i % 12 < 11 ? i + 1 : i];
      noise += (std::abs(curvature) / 1.95 + 1e-4 * std::abs(data[i])) / static_cast<double>(data.size());
    }
    return rays.least_variation(data, 2.5 * 0.4 * noise * std::sqrt(9) / 12, 0);
  });
  const Reconstruction found =
      solve(scan, plain + "algorithm: tv, iterations: 1000, regularization: 0.4, min_value: 0",
            {.device = GetParam()});
  EXPECT_LT(worst_slice_error(found.volume, expected, scan.rows), 1e-3);
}

TEST_P(Iterative, ReturnsADiscsOwnValueAtAnyScaleAndZerosForNothing) {
  const Vector values = {0.25, 1e-20, -1e20};
  const Scan scan = scan_of({{{0, 0, 15, values[0]}}, {{0, 0, 15, values[1]}}, {{0, 0, 15, values[2]}}, {}},
                            even_angles(48, 0, 3.75), 41, 20.6);
  for (const std::string& algorithm : algorithms) {
    const Reconstruction result = solve(scan, "algorithm: " + algorithm, {.device = GetParam()});
    for (int row = 0; row < 3; ++row) {
      const Vector inside = ring_of(result.volume, 41, row, 0, 12);
      EXPECT_NEAR(mean_of(inside) / values[row], 1, 0.005) << algorithm;
      EXPECT_LT(error_from(inside, values[row]), 0.03) << algorithm;
    }
    EXPECT_THAT(ring_of(result.volume, 41, 3, 0, 41), testing::Each(0.0)) << algorithm;
    EXPECT_EQ(reported(result.report, "sum", "slices_with_margin"), 0);
  }
}

TEST_P(Iterative, TheRippleKeepsMoireOut) {
  const Scan scan = scan_of({{{0, 0, 15, 1}}, {}}, even_angles(48, 0, 3.75), 41, 20);
  const auto error_with = [&](const std::string& keys) {
    return error_from(
        ring_of(solve(scan, "algorithm: cgls" + keys, {.device = GetParam()}).volume, 41, 0, 0, 12), 1);
  };
  EXPECT_LT(3 * error_with(""), error_with(", ripple: false"));
}

TEST_P(Iterative, CglsNeverDivergesOnHalves) {
  if (!has_barriers(GetParam())) GTEST_SKIP() << "built without Boost.Context";
  // More pixels than rays, so that it converges and then has only rounding to work on; and then fewer.
  for (const int angles : {2, 12}) {
    Scan scan = noisy_scan(angles, GetParam() == "cpu" ? 2 : 16, 6, 3);
    const std::string keys = "algorithm: cgls, margin: 0, ripple: false, iterations: 40";
    const std::string macros =
        GetParam() == "cpu" ? ", macros: {project.KERNEL: wgmma, project.SLICE_BLOCK: 16}" : "";
    const Reconstruction result = solve(scan, keys + macros, {.device = GetParam()});
    const Vector residuals = residuals_of(result);
    for (std::size_t i = 1; i < residuals.size(); ++i)
      EXPECT_LE(residuals[i], residuals[i - 1] * (1 + 1e-6)) << i;
    const Vector projected = reference_projection(scan, result.volume);
    EXPECT_NEAR(relative_l2(projected, Vector(scan.sinogram.begin(), scan.sinogram.end())), residuals.back(),
                2e-3);
  }
}

TEST_P(Iterative, TotalVariationBeatsTheOthersOnFewNoisyAngles) {
  Scan scan = scan_of({{{0, 0, 17, 1}}, {}}, even_angles(15, 0, 12), 41, 20);
  const std::vector<float> jitter = noise(std::ssize(scan.sinogram), 4);
  for (std::size_t i = 0; i < jitter.size(); ++i) scan.sinogram[i] += jitter[i];
  const auto error_with = [&](const std::string& keys) {
    return error_from(ring_of(reconstruct(scan, keys, {.device = GetParam()}).volume, 41, 0, 0, 14), 1);
  };
  const double flattened = error_with("op: tomo.iterative, algorithm: tv");
  EXPECT_LT(4 * flattened, error_with("op: tomo.iterative, algorithm: sirt, iterations: 30"));
  EXPECT_LT(4 * flattened, error_with("op: tomo.fbp"));
}

TEST_P(Iterative, JoinsHalfAcquisitionOnEitherSideWithoutASeam) {
  for (const double center : {4.3, 22.8}) {
    for (const std::string& algorithm : algorithms) {
      Scan scan = scan_of({{{0, 0, 20, 1}}, {}}, even_angles(90, 0, 4), 28, center);
      scan.size = 56;
      const Reconstruction result = solve(
          scan, "algorithm: " + algorithm + (algorithm == "cgls" ? ", iterations: 10" : ", iterations: 60"),
          {.device = GetParam()});
      for (int radius = 0; radius < 16; radius += 2)
        EXPECT_NEAR(mean_of(ring_of(result.volume, 56, 0, radius, radius + 2)), 1, 0.025)
            << algorithm << " at " << radius;
      EXPECT_THAT(ring_of(result.volume, 56, 0, 25, 56), testing::Each(0.0));
    }
  }
}

TEST_P(Iterative, KeepsADiscsValueInASliceWiderThanTheField) {
  Scan half_turn = scan_of({{{0, 0, 12, 1}}, {}}, even_angles(40, 0, 4.5), 30, 14.5);
  Scan each_row = scan_of({{{0, 0, 12, 1}}, {}}, even_angles(80, 0, 4.5), 24, 8.5);
  each_row.centers = {8.5, 9.5};
  for (Scan scan : {half_turn, each_row}) {
    scan.size = 60;
    const Vector volume = solve(scan, "iterations: 60", {.device = GetParam()}).volume;
    EXPECT_NEAR(mean_of(ring_of(volume, 60, 0, 0, 9)), 1, 0.01) << scan.columns;
    EXPECT_THAT(ring_of(volume, 60, 0, 16, 60), testing::Each(0.0)) << scan.columns;
  }
}

TEST_P(Iterative, GivesAMarginToTheSlicesOfAWideObjectAlone) {
  const Scan scan =
      scan_of({{{0, 0, 14, 1}}, {{0, 0, 26, 1}}, {{0, 0, 14, 1}}}, even_angles(45, 0, 4), 40, 19.5);
  const Reconstruction automatic = solve(scan, "iterations: 50", {.device = GetParam()});
  const Reconstruction none = solve(scan, "iterations: 50, margin: 0", {.device = GetParam()});
  EXPECT_EQ(reported(automatic.report, "sum", "slices_with_margin"), 1);
  EXPECT_GT(mean_of(ring_of(none.volume, 40, 1, 18, 20)), 1.7);
  for (const int radius : {0, 10, 18})
    EXPECT_NEAR(mean_of(ring_of(automatic.volume, 40, 1, radius, radius + 2)), 1, 0.15);
  EXPECT_EQ(ring_of(automatic.volume, 40, 2, 0, 40), ring_of(none.volume, 40, 2, 0, 40));
}

TEST_P(Iterative, ASmallerSizeIsTheMiddleOfTheField) {
  Scan scan = scan_of({random_discs(0, 0, 9, 5), {}}, even_angles(20, 0, 9), 21, 10);
  const Vector whole = solve(scan, "algorithm: cgls, iterations: 4", {.device = GetParam()}).volume;
  scan.size = 9;
  const Vector middle =
      solve(scan, "algorithm: cgls, iterations: 4, mask: true, mask_value: 7", {.device = GetParam()}).volume;
  EXPECT_EQ(ring_of(middle, 9, 0, 0, 4.5), ring_of(whole, 21, 0, 0, 4.5));
  EXPECT_THAT(ring_of(middle, 9, 0, 4.5, 9), testing::Each(7.0));
}

TEST_P(Iterative, StartsFromFbpOrGoesOnFromAnEarlierResult) {
  const Scan scan = scan_of({random_discs(0, 0, 14, 6), {}}, even_angles(40, 0, 4.5), 33, 16);
  for (const std::string& algorithm : algorithms) {
    const Reconstruction result =
        solve(scan, "iterations: 2, start: fbp, algorithm: " + algorithm, {.device = GetParam()});
    EXPECT_LT(residuals_of(result).front(), 0.06) << algorithm;
    const Reconstruction cold = solve(scan, "iterations: 2, algorithm: " + algorithm, {.device = GetParam()});
    EXPECT_LT(2 * residuals_of(result).back(), residuals_of(cold).back()) << algorithm;
  }
  run_steps(folder, read_step(folder, scan) + R"(
  - {id: center, op: tomo.center, center: 16}
  - {id: first, op: tomo.iterative, inputs: {sinogram: read, center: center}, iterations: 3}
  - {op: tomo.iterative, inputs: {sinogram: read, center: center, initial: first}, iterations: 4}
  - {op: io.write, path: out.npy})",
            {.device = GetParam()});
  EXPECT_EQ(load_npy(folder / "out.npy").values(),
            solve(scan, "iterations: 7", {.device = GetParam()}).volume);
}

TEST_P(Iterative, RecoversWhatTheProjectorWasGiven) {
  const Report report = run_steps(folder, R"(
  - {op: tomo.phantom_volume, columns: 20, rows: 3}
  - {op: io.write, id: truth, path: true.npy}
  - {op: tomo.project, inputs: {volume: phantom_volume}, angle_range: [0, 177], projections: 60, accuracy: exact}
  - {op: tomo.center, center: 9.5}
  - {op: tomo.iterative, inputs: {sinogram: project, center: center}, algorithm: cgls, iterations: 400, margin: 0, accuracy: exact}
  - {op: io.write, path: found.npy})",
                                  {.device = GetParam()});
  EXPECT_LT(reported(report, "iterative", "residual").as_number(), 1e-4);
  EXPECT_LT(relative_l2(load_npy(folder / "found.npy").values(), load_npy(folder / "true.npy").values()),
            0.01);
}

TEST_P(Iterative, GivesOneResultAndOnePlotHoweverItIsShared) {
  Scan scan = scan_of({{{1, 0, 6, 1}}, {{0, 2, 12, 2}}, {}, {{0, 2, 4, 3}}}, even_angles(20, 0, 9), 17, 8.2);
  scan.sinogram[8] = scan.sinogram[3 * 17 + 8] = NAN;
  for (const std::string& algorithm : algorithms) {
    const std::string steps = read_step(folder, scan) + R"(
  - {id: center, op: tomo.center, center: [8.2, 8.2, 7.2, 9.2]}
  - {op: tomo.iterative, inputs: {sinogram: read, center: center}, iterations: 4, plot_path: plot.png, algorithm: )" +
                              algorithm + R"(}
  - {op: io.write, path: out.npy})";
    const auto outcome = [&](const RunSettings& settings) {
      const Report report = run_steps(folder, steps, settings);
      EXPECT_EQ(reported(report, "iterative", "non_finite_samples"), 2);
      return std::tuple(load_npy(folder / "out.npy").values(), read_file(folder / "plot.png"),
                        report.warnings, Value(report.steps[2].values).to_string());
    };
    const auto whole = outcome({.device = GetParam()});
    EXPECT_THAT(std::get<1>(whole), testing::StartsWith("\x89PNG"));
    for (const auto& [members, stops] : {std::pair(3, false), std::pair(1, true), std::pair(3, true)})
      EXPECT_TRUE(
          outcome({.device = GetParam(), .slab_items = 1, .members = members, .keeps_stopping = stops}) ==
          whole)
          << algorithm;
  }
}

TEST_P(Iterative, StaysWithinACapOnMemory) {
  const Scan scan = noisy_scan(40, 4, 90, 7);
  const std::string keys = "algorithm: tv, iterations: 2, start: fbp, accuracy: exact";
  const Reconstruction whole = solve(scan, keys, {.device = GetParam()});
  const std::size_t cap = whole.report.peak_device_bytes * 3 / 4;
  const Reconstruction capped = solve(scan, keys, {.device = GetParam(), .memory = cap});
  EXPECT_LT(capped.report.passes.back().slab_items, scan.rows);
  EXPECT_LT(worst_slice_error(capped.volume, whole.volume, scan.rows), 1e-5);
}

TEST(IterativeSettings, AreRefusedWhereTheyCannotApply) {
  const auto error_with = [](const std::string& keys) {
    return error_of([&] { solve(noisy_scan(4, 2, 8, 8), keys, {}); });
  };
  EXPECT_THAT(error_with("algorithm: cgls, min_value: 0"), HasSubstr("cgls cannot keep to bounds"));
  EXPECT_THAT(error_with("min_value: 2, max_value: 1"), HasSubstr("above `max_value`"));
  EXPECT_THAT(error_with("regularization: 2"), HasSubstr("only to the algorithm tv"));
  EXPECT_THAT(error_with("plot_path: plot.pdf"), HasSubstr("ends in .png"));
  EXPECT_THAT(error_with("half_acquisition: true"), HasSubstr("needs a full turn"));
}

}  // namespace iterating
}  // namespace kiln::test
