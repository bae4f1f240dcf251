#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "common/gradients.hpp"
#include "formats/array_files.hpp"
#include "scans.hpp"

namespace kiln::test::diffusion::phantom {
namespace {

KILN_ON_EVERY_DEVICE(DiffusionPhantom);

Numbers make(const TempFolder& folder, const std::string& params, const RunSettings& settings) {
  run_steps(folder,
            fmt::format("- {{id: phantom, op: tract.phantom, {}}}\n- {{op: io.write, path: dwi.h5}}\n{}",
                        params, write_steps("phantom", {"mask"})),
            settings);
  return load_values(folder / "dwi.h5");
}

TEST_P(DiffusionPhantom, FollowsItsDefinition) {
  const Numbers dwi = make(folder, "b0_volumes: 1, directions: 2, noise: 0", {.device = GetParam()});
  const Numbers mask = load_values(folder / "mask.nii");
  const ArraySpec spec = formats::open_array(folder / "dwi.h5")->spec();
  ASSERT_EQ(spec.shape(), (Shape{81, 106, 76, 3}));
  EXPECT_EQ(spec.axes[0].spacing, 2);
  const tract::GradientTable table = tract::table_of(spec);
  EXPECT_THAT(table.b_values, testing::ElementsAre(0, 2000, 2000));

  const Protocol protocol{table.b_values, table.vectors};
  const Numbers across = bundle_signal(protocol, {1, 0, 0});
  for (int voxel = 0; voxel < std::ssize(mask); voxel += 37) {
    const auto [row, slice] = std::div(voxel, 76);
    const auto [plane, line] = std::div(row, 106);
    const auto [x, y, z] = Direction{plane - 40.0, line - 52.5, slice - 37.5};
    ASSERT_EQ(mask[voxel], std::hypot(x / 36, y / 48, z / 33) <= 1 ? 1 : 0);
    const Numbers winding = bundle_signal(protocol, {-y, x, 12});
    const double share = std::abs(z) < 8 ? 0.4 : 0;
    for (int i = 0; i < 3; ++i) {
      ASSERT_NEAR(dwi[3 * voxel + i], 1000 * mask[voxel] * std::lerp(winding[i], across[i], share), 2e-3);
    }
  }
}

TEST_P(DiffusionPhantom, HasRicianNoiseThatOnlyTheSeedDecides) {
  const std::string small = "shape: [13, 11, 9], b0_volumes: 30, directions: 31, b_value: 100000";
  const Numbers dwi = make(folder, small, {.device = GetParam()});
  const Numbers mask = load_values(folder / "mask.nii");
  const double inside = std::reduce(mask.begin(), mask.end());
  constexpr double sigma = 1000.0 / 30;
  double b0_variance = 0;
  double floor = 0;
  for (std::size_t i = 0; i < dwi.size(); ++i) {
    if (i % 61 < 30) b0_variance += mask[i / 61] * std::pow(dwi[i] - 1000, 2) / (30 * inside);
    if (i % 61 >= 30) floor += dwi[i] / (31 * inside);
  }
  EXPECT_NEAR(std::sqrt(b0_variance) / sigma, 1, 0.025);
  EXPECT_NEAR(floor / sigma, std::sqrt(M_PI / 2), 0.025);

  EXPECT_TRUE(make(folder, small, {.device = GetParam(), .slab_items = 3}) == dwi);
  EXPECT_GT(relative_l2(make(folder, small + ", random_seed: 4294967297", {.device = GetParam()}), dwi),
            0.01);
}

}  // namespace
}  // namespace kiln::test::diffusion::phantom
