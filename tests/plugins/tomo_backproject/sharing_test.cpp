// A result must not depend on how its slabs are cut, who works on them, or how often the run is resumed.
#include <cmath>

#include "plugins/tomo_backproject/scan.hpp"

namespace kiln::test {
namespace sharing {

/// Runs `steps`, which write out.npy, in one piece and then dealt out in several ways.
Report expect_one_result(const TempFolder& folder, const std::string& device, const std::string& steps) {
  Report whole = run_steps(folder, steps, {.device = device});
  const std::string bytes = load_npy(folder / "out.npy").bytes;
  for (const auto& [members, stops] : {std::pair(3, false), std::pair(1, true), std::pair(3, true)}) {
    SCOPED_TRACE(fmt::format("{} members, stopping: {}", members, stops));
    const Report report = run_steps(
        folder, steps, {.device = device, .slab_items = 2, .members = members, .keeps_stopping = stops});
    EXPECT_TRUE(load_npy(folder / "out.npy").bytes == bytes);
    EXPECT_THAT(report.warnings, testing::UnorderedElementsAreArray(whole.warnings));
    for (std::size_t i = 0; i < whole.steps.size(); ++i) {
      EXPECT_EQ(Value(report.steps[i].values).to_string(), Value(whole.steps[i].values).to_string());
    }
  }
  return whole;
}

KILN_ON_EVERY_DEVICE(SharedSlices);

TEST_P(SharedSlices, FromCountsWithASearchedCentre) {
  for (const char* center : {"auto", "per_row"}) {
    const Report report = expect_one_result(folder, GetParam(),
                                            fmt::format(R"(
  - {{id: scan, op: tomo.phantom, columns: 65, rows: 9, projections: 90, center: 30.5, value: 0.5}}
  - {{id: center, op: tomo.center, inputs: {{flats: scan.flats, darks: scan.darks}}, center: {}}}
  - {{op: tomo.fbp, inputs: {{sinogram: scan, flats: scan.flats, darks: scan.darks, center: center}}}}
  - {{op: io.write, path: out.npy}})",
                                                        center));
    EXPECT_GT(reported(report, "fbp", "floored_samples").as_int(), 0);
  }
}

TEST_P(SharedSlices, InSeparateStepsThatCountTheirRepairs) {
  Scan scan = noisy_scan(70, 9, 21, 1);
  for (const int row : {0, 4, 8}) scan.sinogram[row * scan.columns + 10] = NAN;
  const Report report = expect_one_result(folder, GetParam(), read_step(folder, scan) + R"(
  - {id: center, op: tomo.center, center: [9, 10, 11, 9, 10, 11, 9, 10, 11]}
  - {op: tomo.backproject, inputs: {sinogram: read, center: center}}
  - {op: io.write, path: out.npy}
  - {op: tomo.filter, inputs: {sinogram: read}}
  - {op: io.write, path: filtered.npy})");
  EXPECT_EQ(reported(report, "backproject", "unusable_samples"), 3);
  EXPECT_EQ(reported(report, "filter", "non_finite_samples"), 3);
}

TEST_P(SharedSlices, OfHalfAcquisitionMaskedAndQuantized) {
  const Report report = expect_one_result(folder, GetParam(), R"(
  - {id: scan, op: tomo.phantom_sinogram, half_acquisition: true, columns: 45, rows: 9, projections: 120, center: 34.2}
  - {id: center, op: tomo.center, half_acquisition: true}
  - {op: tomo.fbp, inputs: {sinogram: scan, center: center}, mask: true}
  - {op: tomo.mask, mask: 0.7}
  - {op: tomo.window, slices: 5, percentiles: [0.2, 99.8]}
  - {op: tomo.quantize, inputs: {volume: mask, window: window}}
  - {op: io.write, path: out.npy})");
  EXPECT_GT(reported(report, "quantize", "clipped_voxels").as_int(), 0);
}

}  // namespace sharing
}  // namespace kiln::test
