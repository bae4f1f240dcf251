// The variants that ship as defaults, on the shapes and the data that users bring.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "core/files.hpp"
#include "formats/files/arrays.hpp"
#include "formats/hdf5.hpp"
#include "plugins/tomo/reference.hpp"
#include "plugins/tomo_backproject/scan.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

const std::vector<std::pair<std::string, double>> classes = {{"exact", 1e-4}, {"standard", 3e-3}};

std::vector<double> reference_fbp(const Scan& scan, const std::string& filter = "ramp") {
  const std::vector<double> rows(scan.sinogram.begin(), scan.sinogram.end());
  return reference_backprojection(scan, reference_filter(rows, scan.columns, filter, true));
}

void expect_fbp(const Scan& scan, const std::string& device, bool filtered = true) {
  const auto expected = filtered ? reference_fbp(scan) : reference_backprojection(scan);
  const std::string op = filtered ? "op: tomo.fbp" : "op: tomo.backproject";
  for (const auto& [accuracy, bound] : classes) {
    const auto result = reconstruct(scan, fmt::format("{}, accuracy: {}", op, accuracy), {.device = device});
    EXPECT_LT(worst_slice_error(result.volume, expected, scan.rows), bound)
        << Value(result.kernel().macros).to_string() << " on " << scan.degrees.size() << " x " << scan.rows
        << " x " << scan.columns;
  }
}

KILN_ON_EVERY_DEVICE(Fbp);

TEST_P(Fbp, TakesAnyWidthAngleCountAndSliceCount) {
  for (const int rows : {1, 7}) {
    Scan scan = noisy_scan(2500, rows, 545, 1);
    scan.size = rows == 1 ? 161 : 45;
    expect_fbp(scan, GetParam(), false);  // The reference filter would take a minute here.
  }
  expect_fbp(noisy_scan(21, 1, 545, 2), GetParam());
  expect_fbp(noisy_scan(1, 1, 1, 3), GetParam());
  expect_fbp(noisy_scan(9000, 33, 5, 4), GetParam());
}

TEST_P(Fbp, StaysExactFarFromTheAxisOfAWideDetector) {
  Scan scan = noisy_scan(3, 1, 3001, 5);
  scan.degrees = {31, 77.7, 140};
  const auto result = reconstruct(scan, "op: tomo.backproject, accuracy: exact", {.device = GetParam()});
  EXPECT_LT(relative_l2(result.volume, reference_backprojection(scan)), 1e-5);
}

TEST_P(Fbp, MatchesFloat64OnRandomGeometries) {
  std::mt19937 random(6);
  const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  for (int trial = 0; trial < 8; ++trial) {
    Scan scan = noisy_scan(between(1, 300), between(1, 70), between(2, 60), random());
    for (double& angle : scan.degrees) angle = between(-72000, 72000) / 100.0;
    scan.centers.resize(trial % 2 == 0 ? 1 : scan.rows);
    for (double& center : scan.centers) center = between(0, 4 * (scan.columns - 1)) / 4.0;
    scan.size = between(8, 70);
    expect_fbp(scan, GetParam());
  }
}

TEST_P(Fbp, GivesOneResultAtAnySlabSizeAndUnderACapOnMemory) {
  Scan scan = noisy_scan(150, 37, 50, 7);
  const auto whole = reconstruct(scan, "op: tomo.fbp", {.device = GetParam()}).volume;
  for (const int items : {1, 5, 32}) {
    const auto cut = reconstruct(scan, "op: tomo.fbp", {.device = GetParam(), .slab_items = items}).volume;
    EXPECT_LT(worst_slice_error(cut, whole, scan.rows), 1e-5) << items;
  }
  const auto capped = reconstruct(scan, "op: tomo.fbp", {.device = GetParam(), .memory = 2 << 20});
  EXPECT_LT(worst_slice_error(capped.volume, whole, scan.rows), 1e-5);
  EXPECT_LT(capped.report.passes.back().slab_items, scan.rows);
  const auto group_of = [](const Reconstruction& result) {
    return find(result.kernel().macros, "SLICE_BLOCK")->as_int();
  };
  const auto starved = reconstruct(scan, "op: tomo.fbp", {.device = GetParam(), .memory = 1200 << 10});
  EXPECT_LT(worst_slice_error(starved.volume, whole, scan.rows), 1e-5);
  EXPECT_LT(group_of(starved), group_of(reconstruct(scan, "op: tomo.fbp", {.device = GetParam()})));

  scan.centers = even_angles(scan.rows, 22, 0.125);
  const auto tilted =
      reconstruct(scan, "op: tomo.fbp, filter: hann", {.device = GetParam(), .slab_items = 5});
  EXPECT_LT(worst_slice_error(tilted.volume, reference_fbp(scan, "hann"), scan.rows), 3e-3);
  EXPECT_GT(group_of(tilted), 1) << "eight fractions leave four rows to each";
}

TEST_P(Fbp, WeightsAnglesByTheirGaps) {
  Scan scan = noisy_scan(6, 2, 21, 8);
  scan.degrees = {30, 0, 180, 300, 40, 360};
  std::vector<double> weights = {20, 15, 15, 70, 45, 15};
  for (double& weight : weights) weight *= std::numbers::pi / 180;
  const auto result =
      reconstruct(scan, "op: tomo.backproject, weighting: gaps, accuracy: exact", {.device = GetParam()});
  const auto expected = reference_backprojection(scan, {scan.sinogram.begin(), scan.sinogram.end()}, weights);
  EXPECT_LT(worst_slice_error(result.volume, expected, scan.rows), 1e-4);
}

TEST_P(Fbp, TakesSamplesThatAreNotFiniteAsZeroAndCountsThem) {
  Scan scan = noisy_scan(20, 9, 21, 9);
  scan.sinogram[10] = scan.sinogram[500] = 0;
  const auto expected = reference_backprojection(scan);
  scan.sinogram[10] = NAN;
  scan.sinogram[500] = INFINITY;
  const auto result = reconstruct(scan, "op: tomo.backproject", {.device = GetParam()});
  EXPECT_LT(worst_slice_error(result.volume, expected, scan.rows), 3e-3);
  EXPECT_EQ(reported(result.report, "sum", "unusable_samples"), 2);
}

TEST_P(Fbp, RefusesAVariantOutsideTheClassAskedFor) {
  const auto run = [&] {
    reconstruct(noisy_scan(4, 1, 8, 10), "op: tomo.fbp, macros: {OVERSAMPLE: 2}", {.device = GetParam()});
  };
  EXPECT_THAT(error_of(run), HasSubstr("set 'accuracy: fast'"));
}

TEST_P(Fbp, HeedsTheUnitOfAnArraysOwnAngles) {
  const Scan scan = noisy_scan(12, 1, 16, 3);
  const auto run_with = [&](const std::string& unit, const std::vector<double>& angles) {
    const ArraySpec spec{DType::float32, {{"angle", 12, {}, unit, angles}, {"row", 1}, {"column", 16}}};
    remove(folder / "in.h5");
    write_slabs(formats::plan_hdf5(folder / "in.h5", spec, ""), folder / "in.h5",
                HostArray::of(DType::float32, spec.shape(), scan.sinogram));
    run_steps(folder, R"(
  - {op: io.read, path: in.h5}
  - {op: tomo.center, center: 7.5}
  - {op: tomo.fbp, inputs: {sinogram: read, center: center}, accuracy: exact}
  - {op: io.write, path: out.npy}
)",
              {.device = GetParam()});
    return load_npy(folder / "out.npy").values();
  };
  Scan centred = scan;
  centred.centers = {7.5};
  EXPECT_LT(relative_l2(run_with("Degrees", scan.degrees),
                        reconstruct(centred, "op: tomo.fbp, accuracy: exact", {GetParam()}).volume),
            1e-6);
  EXPECT_THAT(error_of([&] { run_with("mm", scan.degrees); }), HasSubstr("its unit is 'mm'"));
  EXPECT_THAT(error_of([&] { run_with("rad", std::vector(12, 1e30)); }), HasSubstr("the angle 1e+30"));
}

TEST(FbpLimits, AreRefusedBeforeAnyWork) {
  const auto refusal = [](int columns) {
    return error_of([&] { reconstruct(noisy_scan(1, 1, columns, 1), "op: tomo.fbp", {}); });
  };
  EXPECT_THAT(refusal(32769), HasSubstr("a `size` of at most 32768"));
  EXPECT_THAT(refusal(65537), HasSubstr("at most 65536 columns"));
}

TEST_P(Fbp, RecoversThePhantomOfTheDemo) {
  run_steps(folder, R"(
  - {id: scan, op: tomo.phantom_sinogram, columns: 129, rows: 3, projections: 200, center: 60.25}
  - {id: center, op: tomo.center, center: 60.25}
  - {op: tomo.fbp, inputs: {sinogram: scan, center: center}}
  - {op: io.write, path: found.npy}
  - {op: tomo.phantom_volume, columns: 129, rows: 3, center: 60.25}
  - {op: io.write, path: true.npy}
)",
            {.device = GetParam()});
  EXPECT_LT(relative_l2(load_npy(folder / "found.npy").values(), load_npy(folder / "true.npy").values()),
            0.25);
}

// The references keep a square from `first` on, in float16 or float32, and hold within `radius` of the axis.
double error_against(const std::filesystem::path& reference, const std::filesystem::path& result, int slice,
                     int first, double radius) {
  const HostArray crop = load_npy(reference);
  const HostArray volume = load_npy(result);
  const auto all_expected = crop.values();
  const auto all_found = volume.values();
  const std::int64_t side = volume.shape[2];
  std::vector<double> expected;
  std::vector<double> found;
  for (std::int64_t i = 0; i < std::ssize(all_expected); ++i) {
    const std::int64_t y = first + i / crop.shape[1];
    const std::int64_t x = first + i % crop.shape[1];
    if (std::hypot(x - (side - 1) / 2.0, y - (side - 1) / 2.0) > radius) continue;
    expected.push_back(all_expected[i]);
    found.push_back(all_found[(slice * side + y) * side + x]);
  }
  return relative_l2(found, expected);
}

// Besides the defaults, one named macro set of each family that runs on the device. The CPU's twins would
// take minutes at these sizes.
std::vector<std::tuple<std::string, std::string, double>> choices_on(const std::string& name) {
  std::vector<std::tuple<std::string, std::string, double>> choices = {{"exact", "{}", 1e-4},
                                                                       {"standard", "{}", 3e-3}};
  const int arch = device(name).target().arch;
  if (arch > 0)
    choices.insert(choices.end(), {{"standard", "tomo_texture", 3e-3}, {"standard", "tomo_hybrid", 3e-3}});
  if (arch == 80 || arch == 90)
    choices.insert(choices.end(), {{"standard", "tomo_mma", 3e-3}, {"exact", "tomo_mma_exact", 1e-4}});
  if (arch == 90)
    choices.insert(choices.end(), {{"standard", "tomo_wgmma", 3e-3}, {"exact", "tomo_wgmma_exact", 1e-4}});
  return choices;
}

constexpr double float16_storage = 2.2e-4;

KILN_ON_EVERY_DEVICE(RealScan);

TEST_P(RealScan, Tooth) {
  const auto input = test_data("tomo/tooth.h5");
  if (!input) GTEST_SKIP() << "no test data";
  RunSettings settings{GetParam(), {{"input", *input}, {"output", folder / "out.npy"}}};
  const double center =
      reported(run_pipeline(shipped_pipeline("tomo_fbp"), settings), "center", "center").as_number();
  EXPECT_THAT(center, testing::AllOf(testing::Ge(294.5), testing::Le(296.25)));
  for (const auto& [accuracy, macros, bound] : choices_on(GetParam())) {
    settings.variables["center"] = "295";
    settings.variables["accuracy"] = accuracy;
    settings.variables["macros"] = macros;
    run_pipeline(shipped_pipeline("tomo_fbp"), settings);
    EXPECT_LT(error_against(input->parent_path() / "tooth_row0_fbp.npy", folder / "out.npy", 0, 112, 294),
              bound + float16_storage)
        << accuracy << " " << macros;
  }
}

TEST_P(RealScan, Neutrons) {
  const auto input = test_data("tomo/sinogram_360_neutron_image.tif");
  if (!input) GTEST_SKIP() << "no test data";
  if (!has_tiff()) GTEST_SKIP() << "built without libtiff";
  std::filesystem::copy(*input, folder / "counts.tif");
  run_steps(folder, R"(
  - {op: io.read, path: counts.tif}
  - {op: tomo.minus_log, open_beam: 46904.149}
  - {op: io.write, path: attenuation.npy}
)",
            {.device = GetParam()});
  std::string angles;
  for (const double angle : even_angles(459, 0, 360.0 / 458)) angles += fmt::format("{}\n", angle);
  RunSettings settings{GetParam(),
                       {{"input", folder / "attenuation.npy"},
                        {"angles", folder.write("angles.txt", angles)},
                        {"output", folder / "out.npy"}}};
  const double center =
      reported(run_pipeline(shipped_pipeline("tomo_sinogram"), settings), "center", "center").as_number();
  EXPECT_THAT(center, testing::AllOf(testing::Ge(244.5), testing::Le(246)));
  for (const auto& [accuracy, macros, bound] : choices_on(GetParam())) {
    settings.variables["center"] = "245.5";
    settings.variables["accuracy"] = accuracy;
    settings.variables["macros"] = macros;
    run_pipeline(shipped_pipeline("tomo_sinogram"), settings);
    EXPECT_LT(error_against(input->parent_path() / "neutron_fbp.npy", folder / "out.npy", 0, 76, 244.5),
              bound + float16_storage)
        << accuracy << " " << macros;
  }
}

TEST_P(RealScan, Diad) {
  const auto input = test_data("tomo/k11-18014.nxs");
  if (!input) GTEST_SKIP() << "no test data";
  for (const auto& [accuracy, macros, bound] : choices_on(GetParam())) {
    run_pipeline(shipped_pipeline("tomo_fbp"), {GetParam(),
                                                {{"input", *input},
                                                 {"output", folder / "out.npy"},
                                                 {"data_path", "/entry/imaging/data"},
                                                 {"image_key_path", "/entry/instrument/imaging/image_key"},
                                                 {"angles_path", "/entry/imaging/gts_theta_value"},
                                                 {"center", "12.5"},
                                                 {"accuracy", accuracy},
                                                 {"macros", macros}}});
    EXPECT_LT(error_against(input->parent_path() / "k11_row11_fbp.npy", folder / "out.npy", 11, 0, 11.5),
              bound)
        << accuracy << " " << macros;
  }
}

}  // namespace
}  // namespace kiln::test
