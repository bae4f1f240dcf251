// The shipped pipelines, as a user runs them.
#include <algorithm>
#include <cmath>

#include "tracking.hpp"

namespace kiln::test {
namespace {

class TrackingPipelines : public Tracking {
 protected:
  Report run(const std::string& name, std::map<std::string, std::string> variables,
             std::int64_t slab_items = 0) const {
    for (const auto& [variable, file] :
         {std::pair{"dwi", "scan.nii"}, {"bvals", "scan.bval"}, {"bvecs", "scan.bvec"}})
      variables[variable] = folder / file;
    return run_pipeline(shipped_pipeline(name),
                        {.device = GetParam(), .variables = variables, .slab_items = slab_items});
  }
};
INSTANTIATE_TEST_SUITE_P(On, TrackingPipelines, testing::ValuesIn(devices()),
                         [](const auto& one) { return one.param; });

TEST_P(TrackingPipelines, BootstrapNeedsOnlyTheScanAndStopsAfterSoManyAccepted) {
  const Report plain = run("tract_bootstrap", {{"output", folder / "out.tck"}});
  EXPECT_GT(result().size(), 1000U);
  EXPECT_GT(reported(plain, "track", "mean_length_mm").as_number(), 15);

  const std::map<std::string, std::string> limited = {
      {"output", folder / "out.tck"}, {"seed_count", "1e11"}, {"min_length", "30"}, {"stop_after", "150"}};
  run("tract_bootstrap", limited, 1000);
  const Tractogram accepted = result();
  ASSERT_EQ(accepted.size(), 150U);
  EXPECT_GE(length_in_mm(std::ranges::min(accepted, {}, length_in_mm)), 30 - 1e-3);
  run("tract_bootstrap", limited, 77);
  EXPECT_TRUE(result() == accepted);
}

TEST_P(TrackingPipelines, TheConnectomeCountsTheEndsOfItsOwnTractogram) {
  const Space space = scan_space();
  std::vector<float> labels(space.voxels(), 7);
  std::fill(labels.begin() + space.voxels() / 2, labels.end(), 1002);
  save_image(folder / "labels.nii", space, labels);
  run("tract_connectome",
      {{"labels", folder / "labels.nii"},
       {"output", folder / "counts.csv"},
       {"tractogram", folder / "out.tck"},
       {"stop_after", "300"}},
      500);
  std::array<int, 3> by_later_ends{};
  for (const Streamline& line : result())
    ++by_later_ends.at(int{labels.at(space.voxel_of(line.front())) > 7} +
                       int{labels.at(space.voxel_of(line.back())) > 7});
  EXPECT_GT(by_later_ends[1], 20);
  EXPECT_THAT(bytes_of(folder / "counts.csv"),
              testing::EndsWith(fmt::format("\n7,{0},{1}\n1002,{1},{2}\n", by_later_ends[0], by_later_ends[1],
                                            by_later_ends[2])));
}

TEST_P(TrackingPipelines, ThePhantomsStreamlinesWindAroundItsAxis) {
  run_pipeline(shipped_pipeline("tract_phantom"),
               {.device = GetParam(),
                .variables = {
                    {"picture", folder / "out.png"}, {"output", folder / "out.tck"}, {"seed_count", "300"}}});
  EXPECT_TRUE(bytes_of(folder / "out.png").starts_with("\x89PNG"));
  // Away from the crossing, the fibres keep their distance from the axis.
  const auto radius = [](const std::array<float, 3>& point) {
    return std::hypot(point[0] - 40, point[1] - 52);
  };
  double outwards = 0;
  double steps = 0;
  for (const Streamline& line : result()) {
    for (std::size_t i = 1; i < line.size(); ++i) {
      if (std::abs(line[i][2] - 37) < 12) continue;
      outwards += std::abs(radius(line[i]) - radius(line[i - 1]));
      ++steps;
    }
  }
  EXPECT_GT(steps, 5000);
  EXPECT_LT(outwards / steps, 0.1);  // Of a step of 1 mm; the sphere's vertices are 0.13 apart.
}

}  // namespace
}  // namespace kiln::test
