#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "tractograms.hpp"

namespace kiln::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

KILN_ON_EVERY_DEVICE(Select);

/// One volume for each centre, with the voxels within `radius` of it.
std::vector<float> balls(const Space& space, const std::vector<Position>& centers, double radius) {
  std::vector<float> values;
  for (std::int64_t voxel = 0; voxel < space.voxels(); ++voxel) {
    const auto [x, y, z] = space.center_of(voxel);
    for (const Position& c : centers)
      values.push_back(std::hypot(x - c[0], y - c[1], z - c[2]) < radius ? 0.25F : 0);
  }
  return values;
}

bool enters(const Streamline& streamline, const Space& space,
            const std::function<bool(std::int64_t)>& is_marked) {
  return std::ranges::any_of(streamline, [&](const auto& point) {
    const std::int64_t voxel = space.voxel_of(point);
    return voxel >= 0 && is_marked(voxel);
  });
}

Tractogram those_of(Tractogram tractogram, const std::function<bool(const Streamline&)>& keep) {
  std::erase_if(tractogram, std::not_fn(keep));
  return tractogram;
}

std::string selecting(const std::string& keys) {
  return fmt::format("- {{op: tract.select, {}}}\n- {{op: tract.write_tractogram, path: out.tck}}", keys);
}

TEST_P(Select, KeepsAndCountsTheSameInEveryVariantAndAtAnySlabSize) {
  const Tractogram tractogram = random_tractogram(701, 90, 7);
  const Space fine = other_space();
  const Space coarse = scan_space();
  const std::vector<float> include = balls(fine, {{-4, 0, 0}, {4, 3, 0}}, 8);
  std::vector<float> exclude = balls(coarse, {{0, -10, 5}}, 5);
  save_image(folder / "include.nii", fine, include);
  std::vector<float> with_nan = exclude;
  std::ranges::replace(with_nan, 0.0F, NAN);
  save_image(folder / "exclude.nii", coarse, with_nan);
  const auto verdict = [&](const Streamline& streamline) {
    if (length_in_mm(streamline) < 10) return "too_short";
    if (length_in_mm(streamline) > 80) return "too_long";
    if (enters(streamline, coarse, [&](auto voxel) { return exclude[voxel] != 0; })) return "excluded";
    const bool both = enters(streamline, fine, [&](auto voxel) { return include[2 * voxel] != 0; }) &&
                      enters(streamline, fine, [&](auto voxel) { return include[2 * voxel + 1] != 0; });
    return both ? "accepted" : "not_included";
  };

  for (const std::size_t stop_after : {1000, 41}) {
    Tractogram expected;
    std::map<std::string, int> counts;
    for (const Streamline& streamline : tractogram) {
      if (expected.size() == stop_after) break;
      ++counts[verdict(streamline)];
      if (verdict(streamline) == std::string("accepted")) expected.push_back(streamline);
    }
    ASSERT_EQ(counts.size(), 5);
    for (const std::string& macros : lane_variants(GetParam())) {
      for (const int items : {0, 13}) {
        SCOPED_TRACE(fmt::format("{} in slabs of {}, up to {}", macros, items, stop_after));
        const Report report = run_on(
            folder, tractogram,
            selecting(fmt::format("inputs: {{include: include, exclude: exclude}}, min_length: 10, "
                                  "max_length: 80, stop_after: {}, macros: {}",
                                  stop_after, macros)),
            {.device = GetParam(), .slab_items = items, .force_copies = items > 0}, {"include", "exclude"});
        EXPECT_TRUE(load_tck(folder / "out.tck") == expected);
        for (const auto& [name, count] : counts)
          EXPECT_EQ(reported(report, "select", name), Value(count)) << name;
        EXPECT_EQ(report.warnings.size(), expected.size() < stop_after ? 1 : 0);
      }
    }
  }
}

TEST_P(Select, PacksVeryManyShortStreamlines) {
  Tractogram tractogram(40'003);
  for (std::size_t i = 0; i < tractogram.size(); ++i) {
    for (std::size_t k = 0; k <= i * i % 7 % 3; ++k) {
      tractogram[i].push_back({static_cast<float>(i), static_cast<float>(k), 0});
    }
  }
  const Tractogram expected = those_of(tractogram, [](const Streamline& s) { return s.size() > 1; });
  for (const char* macros : {"{}", "{SUM_LANES: 32}"}) {
    run_on(folder, tractogram, selecting(fmt::format("min_length: 0.5, macros: {}", macros)), {GetParam()});
    EXPECT_TRUE(load_tck(folder / "out.tck") == expected) << macros;
    if (!has_barriers(GetParam())) break;
  }
}

TEST_P(Select, StaysUnderACapOnMemoryWhateverTheLengths) {
  for (const int points : {1, 3, 50, 1000}) {
    const Tractogram tractogram(100'000 / points, Streamline(points, {1, 2, 3}));
    run_on(folder, tractogram, selecting(""),
           {.device = GetParam(), .memory = 1 << 20, .force_copies = true});
    EXPECT_TRUE(load_tck(folder / "out.tck") == tractogram) << points;
  }
}

TEST_P(Select, TakesListsOfLabelsAndCanBeChained) {
  const Tractogram tractogram = random_tractogram(300, 90, 8);
  const Space space = other_space();
  std::vector<float> labels;
  labels.reserve(space.voxels());
  for (std::int64_t voxel = 0; voxel < space.voxels(); ++voxel) {
    labels.push_back(std::array{0.0F, 17.0F, 1002.0F, 2035.0F, 4.0F}[voxel * 5 / space.voxels()]);
  }
  save_image(folder / "labels.nii", space, labels);
  Tractogram expected = those_of(tractogram, [&](const Streamline& streamline) {
    const auto meets = [&](float label) {
      return enters(streamline, space, [&](auto voxel) { return labels[voxel] == label; });
    };
    return meets(17) && meets(1002) && !meets(4);
  });
  ASSERT_GT(expected.size(), 5);
  expected.resize(5);
  const Report report =
      run_on(folder, tractogram,
             "- {op: tract.select, inputs: {include: labels}, include_labels: [1002, 17, 17]}\n" +
                 selecting("inputs: {exclude: labels}, exclude_labels: [4, 99], stop_after: 5"),
             {.device = GetParam(), .slab_items = 4}, {"labels"});
  EXPECT_EQ(load_tck(folder / "out.tck"), expected);
  EXPECT_THAT(report.warnings, IsEmpty());
}

TEST_P(Select, EndsThePassOnceItHasEnough) {
  const Report report = run_on(folder, random_tractogram(2000, 30, 9), selecting("stop_after: 3"),
                               {.device = GetParam(), .slab_items = 2});
  EXPECT_EQ(reported(report, "write_tractogram", "streamlines"), Value(3));
  EXPECT_LT(reported(report, "load", "streamlines").as_int(), 200);
}

TEST_P(Select, AcceptsALengthThatEqualsALimit) {
  Tractogram tractogram(50);
  for (int i = 0; i < 50; ++i) {
    for (int k = 0; k <= 20; ++k) {
      tractogram[i].push_back({static_cast<float>(90 + 1.5 * k * std::cos(i)),
                               static_cast<float>(-70 + 1.5 * k * std::sin(i)), 0});
    }
  }
  run_on(folder, tractogram, selecting("min_length: 30, max_length: 30"), {GetParam()});
  EXPECT_EQ(load_tck(folder / "out.tck").size(), 50);
}

TEST_P(Select, WarnsOfAnEmptyRegionAndOfRunningOut) {
  save_image(folder / "labels.nii", scan_space(), std::vector<float>(scan_space().voxels(), 3));
  const Report report = run_on(folder, random_tractogram(20, 9, 10),
                               selecting("inputs: {include: labels}, include_labels: [3, 8], stop_after: 7"),
                               {GetParam()}, {"labels"});
  EXPECT_THAT(report.warnings, Contains(HasSubstr("label 8 of `include` is empty")));
  EXPECT_THAT(report.warnings, Contains(HasSubstr("ran out with 0 of the 7")));
  EXPECT_THAT(load_tck(folder / "out.tck"), IsEmpty());
}

TEST(SelectRules, AreRefusedWhereTheyCannotBeMet) {
  const TempFolder folder;
  save_image(folder / "many.nii", scan_space(), std::vector<float>(33 * scan_space().voxels()));
  const auto error = [&](const std::string& keys) {
    return error_of([&] { run_on(folder, {}, selecting(keys), {}, {"many"}); });
  };
  EXPECT_THAT(error("min_length: 5, max_length: 4"), HasSubstr("less than `min_length`"));
  EXPECT_THAT(error("include_labels: [1]"), HasSubstr("needs a label image as the input `include`"));
  EXPECT_THAT(error("inputs: {exclude: scan}, exclude_labels: [0]"), HasSubstr("background"));
  EXPECT_THAT(error("inputs: {include: many}"), HasSubstr("33 regions"));
  EXPECT_THAT(error("inputs: {include: many}, include_labels: [1]"), HasSubstr("one value in each voxel"));
}

}  // namespace
}  // namespace kiln::test
