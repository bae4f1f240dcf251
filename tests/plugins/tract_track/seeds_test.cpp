#include <algorithm>
#include <cmath>

#include "tracking.hpp"

namespace kiln::test {
namespace {

class Seeding : public Tracking {
 protected:
  /// The seed points in the mask's voxel coordinates. With no step allowed, they are the streamlines.
  Line seed_points(const Space& space, const std::vector<float>& mask, const std::string& keys,
                   const RunSettings& settings = {}) {
    save_image(folder / "mask.nii", space, mask);
    track("tract.bootstrap",
          "inputs: {dwi: scan, stop_map: stop, seeds: mask}, sh_order: 4, max_peaks: 1, stop_threshold: 9" +
              keys,
          "- {id: mask, op: io.read, path: mask.nii}\n", settings);
    Line points;
    for (const Streamline& line : result()) points.push_back(space.to_voxel(line.at(0)));
    return points;
  }

  static std::vector<float> two_voxels(const Space& space) {
    std::vector<float> mask(space.voxels());
    mask[(9 * space.shape[1] + 10) * space.shape[2] + 7] = 0.5;
    mask[(11 * space.shape[1] + 12) * space.shape[2] + 6] = 3;
    mask[0] = NAN;
    return mask;
  }
};
INSTANTIATE_TEST_SUITE_P(On, Seeding, testing::ValuesIn(devices()),
                         [](const auto& one) { return one.param; });

auto is_at(const Position& point) { return testing::Pointwise(testing::DoubleNear(1e-4), point); }

TEST_P(Seeding, ALatticeFillsEachVoxelOfAMaskOnAnyGrid) {
  for (const Space& space : {scan_space(), other_space()}) {
    EXPECT_THAT(seed_points(space, two_voxels(space), ""),
                testing::ElementsAre(is_at({9, 10, 7}), is_at({11, 12, 6})));
    const Line lattice = seed_points(space, two_voxels(space), ", seeds_per_axis: 2, seed_threshold: 1");
    ASSERT_EQ(lattice.size(), 8U);
    for (int i = 0; i < 8; ++i)
      EXPECT_THAT(lattice[i],
                  is_at({10.75 + 0.5 * (i >> 2), 11.75 + 0.5 * (i >> 1 & 1), 5.75 + 0.5 * (i & 1)}));
  }
}

TEST_P(Seeding, RandomPointsAreUniformInTheMaskAtAnyBatchSize) {
  constexpr int count = 3200;
  const Space space = other_space();
  for (const std::string keys : {", seed_count: 3200", ", seeds_per_voxel: 1600"}) {
    const Line points = seed_points(space, two_voxels(space), keys);
    ASSERT_EQ(points.size(), count);
    std::array<int, 16> octants{};
    for (const Position& point : points) {
      const bool is_second = point[0] > 10;
      const Position center = is_second ? Position{11, 12, 6} : Position{9, 10, 7};
      int octant = is_second ? 1 : 0;
      for (int axis = 0; axis < 3; ++axis) {
        ASSERT_NEAR(point[axis], center[axis], 0.5001);
        octant = 2 * octant + (point[axis] > center[axis] ? 1 : 0);
      }
      ++octants.at(octant);
    }
    double chi_squared = 0;
    for (const int found : octants) chi_squared += std::pow(found - count / 16.0, 2) / (count / 16.0);
    EXPECT_LT(chi_squared, 44.3) << keys;  // Exceeded once in 10,000 with 15 degrees of freedom.
    EXPECT_TRUE(seed_points(space, two_voxels(space), keys, {.slab_items = 999}) == points);
  }
}

TEST_P(Seeding, AnArrayOfPointsServesAsAList) {
  const Line seeds = random_points(scan.image.space, 20, 1);
  save_seeds(seeds);
  bootstrap("sh_order: 4");
  const Tractogram from_text = result();
  Numbers world;
  for (const Position& seed : seeds) {
    for (const double coordinate : scan.image.space.to_world(seed)) world.push_back(coordinate);
  }
  save_npy(folder / "points.npy", HostArray::of(DType::float64, {20, 3}, world));
  track("tract.bootstrap", "inputs: {dwi: scan, stop_map: stop, seeds: points}, sh_order: 4",
        "- {id: points, op: io.read, path: points.npy}\n", {.slab_items = 7});
  EXPECT_FALSE(from_text.empty());
  EXPECT_TRUE(result() == from_text);
}

TEST_P(Seeding, AStopMapOnAnotherGridIsReadThroughItsOwnAffine) {
  // A function that is linear in the world is interpolated exactly on any grid.
  const Space space = other_space();
  std::vector<float> ramp;
  ramp.reserve(space.voxels());
  for (std::int64_t voxel = 0; voxel < space.voxels(); ++voxel)
    ramp.push_back(static_cast<float>(space.center_of(voxel)[0]));
  save_image(folder / "stop.nii", space, ramp);
  save_seeds(Line(60, {7, 8, 7}));
  bootstrap("sh_order: 4, stop_threshold: -2, step_mm: 0.5");
  float lowest = 0;
  for (const Streamline& line : result()) {
    for (const auto& point : line) {
      lowest = std::min(lowest, point[0]);
      ASSERT_GE(space.voxel_of(point), 0);
    }
  }
  EXPECT_GT(lowest, -2.7);  // The border's value holds in the outer half voxel.
  EXPECT_LT(lowest, -1.9);
}

TEST_P(Seeding, RefusesAnEmptyMaskAndTwoNumbers) {
  const Space space = scan_space();
  EXPECT_THAT(error_of([&] { seed_points(space, two_voxels(space), ", seed_threshold: 3"); }),
              testing::HasSubstr("no voxel of the input 'seeds' is above 3"));
  EXPECT_THAT(error_of([&] { seed_points(space, two_voxels(space), ", seed_count: 3, seeds_per_axis: 2"); }),
              testing::HasSubstr("either `seeds_per_axis` or `seed_count`"));
}

}  // namespace
}  // namespace kiln::test
