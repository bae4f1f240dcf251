// The forward projector against float64 and against the back projector, in its variants.
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "plugins/tomo/reference.hpp"
#include "plugins/tomo_backproject/rays.hpp"

namespace kiln::test {
namespace projecting {

using testing::HasSubstr;

struct Variant {
  std::string macros;
  double bound;
};

/// The CPU takes seconds to compile each variant, so it runs one of each kernel.
std::vector<Variant> variants_on(const std::string& name) {
  const Target target = device(name).target();
  std::vector<Variant> variants = {{"{KERNEL: gather, SLICE_BLOCK: 4}", 1e-5}};
  const auto add = [&](const std::string& kernel, const std::string& macros) {
    const bool is_split = macros.find("split") != std::string::npos;
    variants.push_back({fmt::format("{{KERNEL: {}, {}}}", kernel, macros), is_split ? 1e-5 : 1e-3});
  };
  if (!has_barriers(name) || (name != "cpu" && target.arch < 80)) return variants;
  add("mma", "SLICE_BLOCK: 16, STORAGE: split");
  if (name == "cpu") add("wgmma", "SLICE_BLOCK: 16, STORAGE: float16");
  if (name == "cpu") return variants;
  add("mma", "SLICE_BLOCK: 32, STORAGE: float16, TILE_BINS: 12, PATCH_BINS: 2");
  variants.push_back({"{KERNEL: gather, SLICE_BLOCK: 1, TILE_BINS: 64}", 1e-5});
  if (target.arch != 90) return variants;
  for (const char* macros :
       {"SLICE_BLOCK: 128, STORAGE: float16, BURST: 3", "SLICE_BLOCK: 64, STORAGE: split",
        "SLICE_BLOCK: 64, STORAGE: float16, STAGES: 4, BURST: 6",
        "SLICE_BLOCK: 16, STORAGE: float16, TILE_BINS: 16, PATCHES: 2, SLOT_PIXELS: 48",
        "SLICE_BLOCK: 32, STORAGE: split, PATCH_BINS: 8, STRIP_LINES: 256, SLOT_PIXELS: 26"}) {
    add("wgmma", macros);
  }
  return variants;
}

std::vector<float> noisy_volume(const Scan& scan, unsigned seed) {
  std::vector<float> volume = noise(std::int64_t{scan.rows} * scan.side() * scan.side(), seed);
  for (float& voxel : volume) voxel += 0.2f;
  return volume;
}

std::string volume_step(const TempFolder& folder, const Scan& scan, const std::vector<float>& volume) {
  save_npy(folder / "volume.npy",
           HostArray::of(DType::float32, {scan.rows, scan.side(), scan.side()}, volume));
  return "\n  - {id: volume, op: io.read, path: volume.npy}";
}

struct Projection {
  Vector sinogram;
  Report report;
};

/// With the angles and the width of the scan as the input `like`.
Projection project(Scan scan, const std::vector<float>& volume, const std::string& macros,
                   const RunSettings& settings) {
  const TempFolder folder;
  scan.sinogram.resize(scan.degrees.size() * scan.rows * scan.columns);
  const Value centers = scan.centers.size() == 1 ? Value(scan.centers[0])
                                                 : Value::List(scan.centers.begin(), scan.centers.end());
  Report report = run_steps(
      folder,
      read_step(folder, scan) + fmt::format(R"(
  - {{id: center, op: tomo.center, center: {}}}{}
  - {{op: tomo.project, inputs: {{like: read, center: center}}, macros: {}}}
  - {{op: io.write, path: out.npy}})",
                                            centers.to_string(), volume_step(folder, scan, volume), macros),
      settings);
  return {load_npy(folder / "out.npy").values(), std::move(report)};
}

void expect_reference(const std::string& device, const Scan& scan, const std::vector<float>& volume) {
  const Vector expected = reference_projection(scan, {volume.begin(), volume.end()});
  const auto by_rows = [&](const Vector& sinogram) {
    Vector rows(sinogram.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t line = i / scan.columns;
      rows[(line % scan.rows * scan.degrees.size() + line / scan.rows) * scan.columns + i % scan.columns] =
          sinogram[i];
    }
    return rows;
  };
  for (const auto& [macros, bound] : variants_on(device)) {
    const Vector found = project(scan, volume, macros, {.device = device}).sinogram;
    EXPECT_LT(worst_slice_error(by_rows(found), by_rows(expected), scan.rows), bound) << macros;
  }
}

KILN_ON_EVERY_DEVICE(Project);

TEST_P(Project, MatchesFloat64OnOddSizesAndAnyScale) {
  const Scan scan{even_angles(9, 3, 41), 7, 29, {13.37}, {}, 23};
  std::vector<float> volume = noisy_volume(scan, 1);
  const std::vector<float> scales = {1, 1e-20f, 1e20f, -3, 1e5f, 1e-5f, 0};
  for (std::size_t i = 0; i < volume.size(); ++i) volume[i] *= scales[i * scan.rows / volume.size()];
  expect_reference(GetParam(), scan, volume);
}

TEST_P(Project, MatchesFloat64OnCloseAnglesAndMoreSlicesThanAGroup) {
  Scan scan{{}, GetParam() == "cpu" ? 17 : 131, 19, {9}, {}};
  // Runs of nearly parallel projections: along the axes, and across the diagonals where fans must end.
  for (int i = 0; i < 40; ++i)
    scan.degrees.push_back(std::array{-0.5, 44.0, 134.5, 270.0}[i / 10] + 0.25 * (i % 10));
  expect_reference(GetParam(), scan, noisy_volume(scan, 2));
}

TEST_P(Project, MatchesFloat64OverSeveralStripsOnARandomDetector) {
  std::mt19937 random(3);
  const auto uniform = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  for (int trial = 0; trial < (GetParam() == "cpu" ? 2 : 6); ++trial) {
    const int size = static_cast<int>(uniform(70, GetParam() == "cpu" ? 90 : 700));
    const int columns = static_cast<int>(uniform(0.3, 1.6) * size);
    const Scan scan{even_angles(14, 120 * trial + uniform(25, 35), uniform(50, 110) / size),
                    1,
                    columns,
                    {uniform(0, columns)},
                    {},
                    size};
    expect_reference(GetParam(), scan, noisy_volume(scan, trial));
  }
}

TEST_P(Project, KeepsEachRowsOwnCentre) {
  const Scan scan{even_angles(5, 10, 12), 6, 30, {14.25, 17.25, 14.5, 0.25, 14.25, 28.5}, {}, 21};
  expect_reference(GetParam(), scan, noisy_volume(scan, 4));
}

TEST_P(Project, IsTheAdjointOfTheBackProjector) {
  Scan scan = noisy_scan(12, 4, 25, 5);
  scan.size = 20;
  const std::vector<float> volume = noisy_volume(scan, 6);
  const Vector back =
      reconstruct(scan, "op: tomo.backproject, accuracy: exact", {.device = GetParam()}).volume;
  const double expected =
      std::inner_product(back.begin(), back.end(), volume.begin(), 0.0) * 12 / std::numbers::pi;
  for (const auto& [macros, bound] : variants_on(GetParam())) {
    const Vector forward = project(scan, volume, macros, {.device = GetParam()}).sinogram;
    EXPECT_NEAR(std::inner_product(forward.begin(), forward.end(), scan.sinogram.begin(), 0.0), expected,
                bound * expected)
        << macros;
  }
}

TEST_P(Project, GivesTheSameBitsAndCountsHoweverItIsShared) {
  const Scan scan{even_angles(6, 0, 30), 4, 15, {7, 1, 7.25, 13}, {}};
  std::vector<float> volume = noisy_volume(scan, 7);
  volume[5] = volume[800] = 0;
  const std::vector<float> clean = volume;
  volume[5] = NAN;
  volume[800] = INFINITY;
  for (const Variant& variant : variants_on(GetParam())) {
    const Projection shared =
        project(scan, volume, variant.macros,
                {.device = GetParam(), .slab_items = 1, .members = 3, .keeps_stopping = true});
    EXPECT_EQ(shared.sinogram, project(scan, clean, variant.macros, {.device = GetParam()}).sinogram)
        << variant.macros;
    EXPECT_EQ(reported(shared.report, "project", "unusable_voxels"), 2);
  }
}

TEST_P(Project, TakesItsGeometryFromParameters) {
  Scan scan{even_angles(6, 0, 30), 3, 11, {5}, {}};
  const std::vector<float> volume = noisy_volume(scan, 8);
  const auto error_with = [&](const std::string& keys) {
    run_steps(folder,
              volume_step(folder, scan, volume) + "\n  - {op: tomo.project, accuracy: exact, " + keys +
                  "}\n  - {op: io.write, path: out.npy}",
              {.device = GetParam()});
    return relative_l2(load_npy(folder / "out.npy").values(),
                       reference_projection(scan, {volume.begin(), volume.end()}));
  };
  EXPECT_LT(error_with("angle_range: [0, 180], endpoint: false, projections: 6"), 1e-5);
  scan = {{180 / std::numbers::pi, 0}, 3, 14, {8.2}, {}, 11};
  EXPECT_LT(error_with("angles: [1, 0], angle_unit: radians, columns: 14, center: 8.2"), 1e-5);
  scan = {{30}, 3, 600, {400.5}, {}, 11};  // No pixel comes near most of these columns.
  EXPECT_LT(error_with("angles: [30], columns: 600, center: 400.5"), 1e-5);

  EXPECT_THAT(error_of([&] { error_with("columns: 3"); }), HasSubstr("there are no angles"));
  EXPECT_THAT(error_of([&] { error_with("angles: []"); }), HasSubstr("has no angles"));
  EXPECT_THAT(error_of([&] { error_with("angle_range: [0, 180]"); }), HasSubstr("go together"));
  save_npy(folder / "oblong.npy", HostArray::of(DType::float32, {1, 2, 3}, noise(6, 1)));
  EXPECT_THAT(error_of([&] {
                run_steps(folder, "[{op: io.read, path: oblong.npy}, {op: tomo.project, angles: [0]}]");
              }),
              HasSubstr("must be squares"));
}

}  // namespace projecting
}  // namespace kiln::test
