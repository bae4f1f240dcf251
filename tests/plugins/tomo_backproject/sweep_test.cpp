// One slice at a run of centres, as a stack and as a contact sheet.
#include <algorithm>
#include <cmath>

#include "formats/files/arrays.hpp"
#include "plugins/tomo/reference.hpp"
#include "plugins/tomo_backproject/scan.hpp"

namespace kiln::test {
namespace sweep {

using testing::HasSubstr;

Report run_sweep(const TempFolder& folder, const Scan& scan, const std::string& keys,
                 const std::string& device) {
  return run_steps(folder,
                   read_step(folder, scan) + fmt::format(R"(
  - {{id: center, op: tomo.center, center: {}}}
  - {{id: sweep, op: tomo.center_sweep, inputs: {{sinogram: read, center: center}}, {}}}
  - {{op: io.write, path: out.npy}})",
                                                         scan.centers[0], keys),
                   {device});
}

/// A scan whose rows are all this one of `scan`, about these centres.
Scan repeated(const Scan& scan, int row, const std::vector<double>& centers) {
  Scan result{scan.degrees, static_cast<int>(centers.size()), scan.columns, centers, {}};
  for (std::int64_t angle = 0; angle < std::ssize(scan.degrees); ++angle) {
    const auto first = scan.sinogram.begin() + (angle * scan.rows + row) * scan.columns;
    for (int i = 0; i < result.rows; ++i)
      result.sinogram.insert(result.sinogram.end(), first, first + scan.columns);
  }
  return result;
}

KILN_ON_EVERY_DEVICE(CenterSweep);

TEST_P(CenterSweep, GivesTheSlicesOfFbpAboutEachCentre) {
  Scan scan = noisy_scan(40, 5, 45, 1);
  scan.degrees = even_angles(40, 0, 9);
  scan.centers = {1.25};
  scan.sinogram[3 * 45 + 7] = NAN;
  for (const auto& [keys, fbp_keys, centers] :
       std::vector<std::tuple<std::string, std::string, std::vector<double>>>{
           {"range: [20, 20.3], step: 0.1", "filter: hann", {20, 20.1, 20.2, 20.3}},
           {"reach: 0.6", "mask: 0.8", {0.75, 1.25, 1.75}},
           {"reach: 2, step: 1", "half_acquisition: true, size: 90", {0, 1, 2, 3, 4}}}) {
    const Report report = run_sweep(folder, scan, fmt::format("row: 3, {}, {}", keys, fbp_keys), GetParam());
    EXPECT_EQ(reported(report, "sweep", "centers"), Value(Value::List(centers.begin(), centers.end())));
    EXPECT_EQ(reported(report, "sweep", "non_finite_samples"), 1);
    const HostArray stack = load_npy(folder / "out.npy");
    Scan rows = repeated(scan, 3, centers);
    rows.size = static_cast<int>(stack.shape[1]);
    const std::string plain = "op: tomo.fbp, accuracy: exact, " + fbp_keys.substr(0, fbp_keys.find(','));
    EXPECT_LT(relative_l2(stack.values(), reconstruct(rows, plain, {GetParam()}).volume), 1e-4) << keys;
  }
}

TEST_P(CenterSweep, ShowsEachSliceUnderItsLabelInOneWindow) {
  const Scan scan = noisy_scan(40, 1, 128, 2);
  run_sweep(folder, scan, "range: [60, 64], step: 1, tile: 64, sheet_path: sheet.png, window: [-0.1, 0.2]",
            GetParam());
  const std::vector<double> stack = load_npy(folder / "out.npy").values();
  const HostArray sheet = load_png(folder / "sheet.png");
  ASSERT_EQ(sheet.shape, (Shape{6 + 2 * 90, 6 + 3 * 70}));
  const std::vector<double> greys = sheet.values();
  std::vector<std::vector<double>> labels(5);
  for (std::int64_t tile = 0; tile < 5; ++tile) {
    const auto grey = [&](int y, int x) {
      return greys[(6 + tile / 3 * 90 + y) * sheet.shape[1] + 6 + tile % 3 * 70 + x];
    };
    double worst = 0;
    for (std::int64_t i = 0; i < 4096; ++i) {
      const double* corner = &stack[(tile * 128 + i / 64 * 2) * 128 + i % 64 * 2];
      const double mean = (corner[0] + corner[1] + corner[128] + corner[129]) / 4;
      worst = std::max(worst,
                       std::abs(grey(20 + i / 64, i % 64) - 255 * std::clamp((mean + 0.1) / 0.3, 0.0, 1.0)));
      if (i / 64 < 20) labels[tile].push_back(grey(i / 64, i % 64));
    }
    EXPECT_LT(worst, 0.501) << tile;
    EXPECT_THAT(labels[tile], testing::Contains(0));
    EXPECT_EQ(std::ranges::count(labels, labels[tile]), 1);
  }
}

TEST_P(CenterSweep, RefusesBadParameters) {
  for (const auto& [keys, cause] :
       {std::pair("range: [30, 45]", "columns 0 to 44"), std::pair("range: [9, 3]", "[first, last]"),
        std::pair("step: 0.01", "1201 centres"), std::pair("sheet_path: a.jpg", "ends in .png"),
        std::pair("row: 2", "rows 0 to 1")}) {
    const std::string given = keys;
    EXPECT_THAT(error_of([&] { run_sweep(folder, noisy_scan(8, 2, 45, 3), given, GetParam()); }),
                HasSubstr(cause));
  }
}

TEST_P(CenterSweep, OfTheToothLiesAboutTheCentreFound) {
  const auto input = test_data("tomo/tooth.h5");
  if (!input) GTEST_SKIP() << "no test data";
  const Report report = run_pipeline(
      shipped_pipeline("tomo_center"),
      {GetParam(), {{"input", *input}, {"output", folder / "sheet.png"}, {"reach", "1"}, {"size", "128"}}});
  const double found = reported(report, "center", "center").as_number();
  EXPECT_EQ(reported(report, "sweep", "centers"),
            Value(Value::List{found - 1, found - 0.5, found, found + 0.5, found + 1}));
  EXPECT_EQ(load_png(folder / "sheet.png").shape, (Shape{6 + 2 * 282, 6 + 3 * 262}));
}

}  // namespace sweep
}  // namespace kiln::test
