#include <fmt/core.h>

#include <set>

#include "formats/files/arrays.hpp"
#include "tractograms.hpp"

namespace kiln::test {
namespace {

KILN_ON_EVERY_DEVICE(Density);

std::vector<double> reference_density(const Tractogram& tractogram, const Space& space) {
  std::vector<double> density(space.voxels());
  for (const Streamline& streamline : tractogram) {
    std::set<std::int64_t> visited;
    for (const auto& point : streamline) visited.insert(space.voxel_of(point));
    visited.erase(-1);
    for (const std::int64_t voxel : visited) ++density[voxel];
  }
  return density;
}

std::string mapping(const std::string& keys) {
  return fmt::format("- {{op: tract.density, {}}}\n- {{op: io.write, path: out.nii}}", keys);
}

TEST_P(Density, CountsEachStreamlineOnceInAVoxelHoweverLongItIs) {
  Tractogram tractogram = random_tractogram(203, 80, 11);
  for (const Streamline& long_one : random_tractogram(4, 5000, 12)) tractogram.push_back(long_one);
  tractogram.push_back({{1e30F, 0, 0}, {0, -1e30F, 0}});
  const std::vector<double> expected = reference_density(tractogram, scan_space());
  for (const std::string& macros : lane_variants(GetParam())) {
    for (const int items : {0, 7}) {
      run_on(folder, tractogram, mapping("macros: " + macros), {.device = GetParam(), .slab_items = items});
      EXPECT_TRUE(read_all(folder / "out.nii").values() == expected) << macros << " in slabs of " << items;
    }
  }
}

TEST_P(Density, TakesTheGridOfAReference) {
  const Tractogram tractogram = random_tractogram(100, 60, 13);
  const Space space = other_space();
  save_image(folder / "fine.nii", space, std::vector<float>(2 * space.voxels()));
  run_on(folder, tractogram, mapping("inputs: {reference: fine}"), {GetParam()}, {"fine"});
  EXPECT_TRUE(read_all(folder / "out.nii").values() == reference_density(tractogram, space));
  const ArraySpec spec = formats::open_array(folder / "out.nii")->spec();
  EXPECT_EQ(spec.shape(), space.shape);
  EXPECT_THAT(spec.affine.value_or(std::array<double, 16>{}),
              testing::Pointwise(testing::DoubleNear(1e-5), space.affine()));
}

TEST_P(Density, IsZeroWithoutStreamlines) {
  run_on(folder, {}, mapping(""), {GetParam()});
  EXPECT_TRUE(read_all(folder / "out.nii").values() == std::vector<double>(scan_space().voxels()));
}

}  // namespace
}  // namespace kiln::test
