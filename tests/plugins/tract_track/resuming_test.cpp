// Tracking, and all that is summed over its streamlines, shared among members and resumed.
#include "support/dealing.hpp"
#include "support/stored.hpp"
#include "tracking.hpp"

namespace kiln::test {
namespace {

using DealtSeeds = Tracking;
INSTANTIATE_TEST_SUITE_P(On, DealtSeeds, testing::ValuesIn(devices()),
                         [](const auto& one) { return one.param; });

TEST_P(DealtSeeds, GiveTheSameTractogramMapsAndCounts) {
  const Space& space = scan.image.space;
  std::vector<float> labels(space.voxels(), 7);
  std::fill(labels.begin() + space.voxels() / 2, labels.end(), 1002);
  save_image(folder / "labels.nii", space, labels);
  Line seeds = random_points(space, 150, 9);
  seeds[70] = {-9, 0, 0};
  save_seeds(seeds);
  const std::string steps = R"(
- {id: scan, op: tract.read, path: scan.nii}
- {id: stop, op: io.read, path: stop.nii}
- {id: labels, op: io.read, path: labels.nii}
- {id: track, op: tract.bootstrap, inputs: {dwi: scan, stop_map: stop}, sphere: sphere.json, sh_order: 4,
   seed_table: seeds.txt}
- {id: select, op: tract.select, inputs: {exclude: labels}, exclude_labels: [5], min_length: 10}
- {op: tract.connectome, inputs: {streamlines: select, labels: labels}, path: counts.csv, lengths_path: mm.tsv}
- {op: tract.preview, inputs: {streamlines: select}, path: out.png, size: 48}
- {op: tract.density, inputs: {streamlines: select}}
- {op: io.write, path: density.npy}
- {id: trk, op: tract.write_tractogram, inputs: {streamlines: select}, path: out.trk})";
  const Report report =
      expect_same_however_dealt({.device = GetParam(), .slab_items = 23, .force_copies = true},
                                [&](auto& way) { return run_steps(folder, steps, way); });
  EXPECT_GT(reported(report, "connectome", "assigned").as_int(), 50);
  EXPECT_GT(reported(report, "select", "too_short").as_int(), 0);
  EXPECT_THAT(report.warnings, testing::IsSupersetOf({testing::HasSubstr("1 of 150 seed points lie outside"),
                                                      testing::HasSubstr("of `exclude` is empty")}));
}

TEST_P(DealtSeeds, EndWhereTheMaskRunsOut) {
  std::vector<float> mask(scan.image.space.voxels());
  std::fill_n(mask.begin() + std::ssize(mask) / 2, 9, 1);
  save_image(folder / "mask.nii", scan.image.space, mask);
  const Report report = expect_same_however_dealt({.device = GetParam(), .slab_items = 20}, [&](auto& way) {
    return track("tract.bootstrap",
                 "inputs: {dwi: scan, stop_map: stop, seeds: mask}, sh_order: 4, seeds_per_axis: 2",
                 "- {id: mask, op: io.read, path: mask.nii}\n", way);
  });
  EXPECT_EQ(reported(report, "track", "seed_points"), Value(72));
}

TEST_P(DealtSeeds, EndOnceEnoughAreAccepted) {
  const auto run = [&](RunSettings way) {
    way.variables = {{"dwi", folder / "scan.nii"},
                     {"bvals", folder / "scan.bval"},
                     {"bvecs", folder / "scan.bvec"},
                     {"output", folder / "out.tck"},
                     {"seed_count", "1e11"},
                     {"min_length", "30"},
                     {"stop_after", "60"}};
    return run_pipeline(shipped_pipeline("tract_bootstrap"), way);
  };
  expect_same_however_dealt({.device = GetParam(), .slab_items = 30}, run, {"track"});
  EXPECT_EQ(result().size(), 60U);
}

TEST(Stored, TrackingResumes) {
  expect_stored_progress_resumes({.name = "tract_tracking", .stops = {2}, .slab_items = 8});
}

}  // namespace
}  // namespace kiln::test
