// Reconstruction straight from counts, against the same through a flat-field step.
#include <fmt/core.h>

#include <cmath>

#include "reference.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {
namespace {

KILN_ON_EVERY_DEVICE(FromCounts);

constexpr std::int64_t scan_angles = 91;
constexpr std::int64_t scan_rows = 3;
constexpr int scan_columns = 150;
constexpr std::int64_t scan_pixels = scan_rows * scan_columns;
constexpr double scan_axis = 80.25;

/// With a dead pixel, a lost sample and a black one, all in the row that `auto` searches.
void save_scan(const TempFolder& folder) {
  const std::vector<double> degrees = even_angles(scan_angles, 0, 180.0 / scan_angles);
  const std::vector<float> sinogram =
      project_discs(random_discs(5, -3, 40, 1), degrees, scan_columns, scan_axis);
  std::vector<float> flats = noise(scan_pixels, 1);
  for (float& flat : flats) flat = 1000 + 100 * flat;
  std::vector<float> projections(scan_angles * scan_pixels);
  for (std::int64_t i = 0; i < scan_angles * scan_pixels; ++i) {
    const float attenuation = sinogram[i / scan_pixels * scan_columns + i % scan_columns];
    projections[i] = 50 + (flats[i % scan_pixels] - 50) * std::exp(-attenuation);
  }
  flats[scan_columns + 60] = 0;
  projections[20 * scan_pixels + scan_columns + 70] = NAN;
  projections[30 * scan_pixels + scan_columns + 90] = 0;
  save_npy(folder / "projections.npy",
           HostArray::of(DType::float32, {scan_angles, scan_rows, scan_columns}, projections));
  save_npy(folder / "flats.npy", HostArray::of(DType::float32, {1, scan_rows, scan_columns}, flats));
  save_npy(folder / "darks.npy",
           HostArray::of(DType::float32, {1, scan_rows, scan_columns}, std::vector<float>(scan_pixels, 50)));
}

Report reconstruct(const TempFolder& folder, const std::string& steps, const RunSettings& settings) {
  return run_steps(folder,
                   R"(
- {id: darks, op: io.read, path: darks.npy}
- {id: flats, op: io.read, path: flats.npy}
- {id: read, op: tomo.read_sinogram, path: projections.npy, angle_range: [0, 180], endpoint: false})" +
                       steps + R"(
- {op: io.write, path: out.npy})",
                   settings);
}

TEST_P(FromCounts, MatchesAFlatFieldStepAndReportsEachRepairOnce) {
  if (!has_barriers(GetParam())) GTEST_SKIP() << "built without Boost.Context";
  save_scan(folder);
  reconstruct(folder,
              fmt::format(R"(
- {{id: correct, op: tomo.flat_field, inputs: {{flats: flats, darks: darks}}}}
- {{id: center, op: tomo.center, center: {}}}
- {{op: tomo.fbp, inputs: {{sinogram: correct, center: center}}, accuracy: exact}})",
                          scan_axis),
              {GetParam()});
  const std::vector<double> expected = load_npy(folder / "out.npy").values();

  for (const char* center : {"auto", "per_row", "80.25", "[80.25, 80.25, 80.25]"}) {
    for (const char* route : {"library", "fused"}) {
      const Report report = reconstruct(folder,
                                        fmt::format(R"(
- {{id: center, op: tomo.center, inputs: {{flats: flats, darks: darks}}, center: {}}}
- id: fbp
  op: tomo.fbp
  inputs: {{sinogram: read, flats: flats, darks: darks, center: center}}
  accuracy: exact
  macros: {{filter_pack.KERNEL: {}}})",
                                                    center, route),
                                        {.device = GetParam(), .slab_items = 2});
      EXPECT_LT(relative_l2(load_npy(folder / "out.npy").values(), expected), 1e-5)
          << center << ", " << route;
      for (const char* name : {"dead_pixels", "non_finite_samples", "floored_samples"}) {
        EXPECT_EQ(reported(report, "fbp", name).as_int(), 1) << name << ", " << center << ", " << route;
      }
      EXPECT_EQ(report.warnings.size(), 3);
    }
  }
}

// A peak that is too low would overflow the halves, and another row's would leave them zero.
TEST_P(FromCounts, TheFilterGivesEachSliceItsOwnScale) {
  if (!has_barriers(GetParam())) GTEST_SKIP() << "built without Boost.Context";
  std::vector<float> values = noise(7 * scan_pixels, 2);
  for (std::int64_t i = 0; i < std::ssize(values); ++i)
    values[i] *= std::pow(1e12F, i / scan_columns % scan_rows - 1);
  values[6 * scan_pixels + scan_columns - 1] *= 1000;
  values[scan_pixels + scan_columns + 33] *= 1000;
  save_npy(folder / "in.npy", HostArray::of(DType::float32, {7, scan_rows, scan_columns}, values));
  const auto volume = [&](const std::string& keys) {
    run_steps(folder,
              fmt::format(R"(
- {{id: read, op: tomo.read_sinogram, path: in.npy, angle_range: [0, 160]}}
- {{id: center, op: tomo.center, center: 70}}
- {{op: tomo.fbp, inputs: {{sinogram: read, center: center}}, {}}}
- {{op: io.write, path: out.npy}})",
                          keys),
              {.device = GetParam(), .slab_items = 2});
    return load_npy(folder / "out.npy").values();
  };
  const std::vector<double> expected = volume("accuracy: exact");
  for (const char* route : {"filter_pack.KERNEL: fused", "LINE_THREADS: 1", "LINE_THREADS: 128"}) {
    const std::vector<double> found =
        volume(fmt::format("macros: {{backproject.KERNEL: texture, STORAGE: float16, {}}}", route));
    constexpr std::size_t size = std::size_t{scan_columns} * scan_columns;
    for (std::size_t first = 0; first < found.size(); first += size) {
      EXPECT_LT(relative_l2(std::span(found).subspan(first, size), std::span(expected).subspan(first, size)),
                3e-3)
          << route;
    }
  }
}

}  // namespace
}  // namespace kiln::test
