#include <cmath>
#include <random>
#include <set>

#include "tracking.hpp"

namespace kiln::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Bootstrapping : public Tracking {
 protected:
  // Where two vertices nearly tie, rounding picks one, and the streamline goes another way from there on.
  void expect_reference_streamlines(const Options& options, const std::vector<Variant>& tried) {
    const Line seeds = random_points(scan.image.space, 61, 3);
    save_seeds(seeds);
    const Tracked expected = track_by_bootstrap(scan, sphere, stop_map, seeds, options);
    for (const Variant& variant : tried) {
      SCOPED_TRACE(variant.macros);
      const Report report = bootstrap(
          fmt::format("{}, model: {}, sh_order: {}, attempts: {}, retry: {}, macros: {}", keys_of(options),
                      options.opdt ? "opdt" : "csa", options.order, options.attempts,
                      options.retries_turns ? "no_peak_or_turn" : "no_peak", variant.macros));
      EXPECT_EQ(result().size(), expected.streamlines.size());
      EXPECT_GE(share_found(result(), expected.streamlines), variant.is_exact ? 0.97 : 0.7);
      for (const auto& [ending, count] : expected.endings)
        EXPECT_NEAR(reported(report, "track", ending).as_number(), count, variant.is_exact ? 2 : 10)
            << ending;
    }
  }

  /// One of each kernel.
  [[nodiscard]] std::vector<Variant> few_variants() const {
    std::vector<Variant> all = variants();
    all.resize(std::min<std::size_t>(all.size(), 2));
    return all;
  }

  [[nodiscard]] std::vector<Variant> exact_variant() const {
    return {{GetParam() == "cpu" ? "{}" : "{track.KERNEL: lanes}", true}};
  }
};
INSTANTIATE_TEST_SUITE_P(On, Bootstrapping, testing::ValuesIn(devices()),
                         [](const auto& one) { return one.param; });

TEST_P(Bootstrapping, CsaGivesTheReferenceStreamlinesInEveryVariant) {
  expect_reference_streamlines({.step_mm = 1.25, .max_steps = 15, .random_seed = 0x123456789}, variants());
}

TEST_P(Bootstrapping, OpdtGivesTheReferenceStreamlinesInEveryVariant) {
  expect_reference_streamlines({.opdt = true, .order = 6, .step_mm = 1.25, .max_steps = 15}, variants());
}

TEST_P(Bootstrapping, FollowsEachRule) {
  for (const Options& options :
       std::vector<Options>{{.max_angle = 20, .max_peaks = 1},
                            {.max_angle = 20, .max_peaks = 1, .retries_turns = true},
                            {.max_angle = 20, .max_peaks = 2, .attempts = 2, .retries_turns = true},
                            {.relative_peak = 0.6, .min_separation = 80, .max_steps = 20},
                            {.relative_peak = 0, .min_separation = 0, .max_steps = 9},
                            {.pmf_threshold = 0.7, .max_steps = 20, .stop_threshold = 1.1}}) {
    SCOPED_TRACE(keys_of(options));
    expect_reference_streamlines(options, few_variants());
  }
}

TEST_P(Bootstrapping, OneDrawGivesTheReferenceOdfAndPeaks) {
  constexpr int count = 45;
  const auto directions = static_cast<int>(scan.directions.size());
  Line points = random_points(scan.image.space, count, 8);
  Numbers world;
  for (Position& point : points) {
    point[1] *= 0.8;
    for (const double coordinate : scan.image.space.to_world(point)) world.push_back(coordinate);
  }
  std::mt19937 random(2);
  std::vector<int> draws(std::size_t{count} * directions);
  for (int& index : draws) index = static_cast<int>(random() % directions);
  save_npy(folder / "points.npy", HostArray::of(DType::float64, {count, 3}, world));
  save_npy(folder / "draws.npy", HostArray::of(DType::int32, {count, directions}, draws));

  const Options options{.order = 6};
  const Bootstrap reference(scan, sphere, options);
  Numbers odfs;
  Numbers peaks;
  for (int i = 0; i < count; ++i) {
    const auto first = draws.begin() + std::ptrdiff_t{i} * directions;
    const Numbers odf = reference.odf(points[i], {first, first + directions});
    std::vector<int> found = peaks_of(odf, sphere, options);
    found.resize(16, -1);
    odfs.insert(odfs.end(), odf.begin(), odf.end());
    peaks.insert(peaks.end(), found.begin(), found.end());
  }
  for (const Variant& variant : GetParam() == "cpu" ? exact_variant() : variants()) {
    SCOPED_TRACE(variant.macros);
    run_steps(folder,
              "- {id: scan, op: tract.read, path: scan.nii}\n"
              "- {id: points, op: io.read, path: points.npy}\n"
              "- {id: draws, op: io.read, path: draws.npy}\n"
              "- {id: draw, op: tract.bootstrap_step, inputs: {dwi: scan, points: points, draws: draws}, "
              "sh_order: 6,\n"
              "   sphere: sphere.json, macros: " +
                  variant.macros +
                  "}\n"
                  "- {op: io.write, path: odf.npy}\n"
                  "- {op: io.write, inputs: {array: draw.peaks}, path: peaks.npy}\n",
              {.device = GetParam(), .slab_items = 19});
    EXPECT_LT(relative_l2(load_npy(folder / "odf.npy").values(), odfs), variant.is_exact ? 1e-4 : 3e-3);
    if (variant.is_exact) {
      EXPECT_EQ(load_npy(folder / "peaks.npy").values(), peaks);
    }
  }
}

TEST_P(Bootstrapping, GivesTheSameBytesAtAnyBatchSizeAndOthersForAnotherSeed) {
  save_seeds(random_points(scan.image.space, 301, 4));
  const Report whole = bootstrap("sh_order: 4");
  const std::string bytes = bytes_of(folder / "out.tck");
  for (const RunSettings& settings : std::vector<RunSettings>{
           {}, {.slab_items = 1}, {.slab_items = 37, .force_copies = true}, {.memory = 4 << 20}}) {
    const Report report = bootstrap("sh_order: 4", settings);
    EXPECT_TRUE(bytes_of(folder / "out.tck") == bytes) << settings.slab_items;
    EXPECT_EQ(report.steps[2].values, whole.steps[2].values);
  }
  bootstrap("sh_order: 4, random_seed: 2");
  EXPECT_FALSE(bytes_of(folder / "out.tck") == bytes);
}

TEST_P(Bootstrapping, SeedPointsAtOnePlaceDrawApart) {
  save_seeds(Line(40, {12, 8, 7}));
  bootstrap("sh_order: 4, max_peaks: 1", {.slab_items = 10});
  const Tractogram all = result();
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), 40U);
}

TEST_P(Bootstrapping, StepsAreInMillimetresAndNoTurnIsTooSharpAtTheSeedPointEither) {
  save_seeds(random_points(scan.image.space, 300, 6));
  const Report report = bootstrap("sh_order: 4, step_mm: 0.8, max_angle: 25");
  double points = 0;
  for (const Streamline& line : result()) {
    points += static_cast<double>(line.size());
    const auto step = [&](std::size_t i) {
      return Position{line[i][0] - line[i - 1][0], line[i][1] - line[i - 1][1], line[i][2] - line[i - 1][2]};
    };
    for (std::size_t i = 1; i < line.size(); ++i) {
      ASSERT_NEAR(std::sqrt(dot(step(i), step(i))), 0.8, 1e-4);
      if (i > 1) {
        ASSERT_GT(dot(step(i), step(i - 1)) / 0.64, std::cos(25.05 * M_PI / 180));
      }
    }
  }
  EXPECT_GT(points, 3000);
  EXPECT_EQ(reported(report, "track", "points").as_number(), points);
}

TEST_P(Bootstrapping, TheUnitOfTheSignalDoesNotMatter) {
  save_seeds(random_points(scan.image.space, 50, 7));
  bootstrap("sh_order: 4");
  const Tractogram usual = result();
  for (const double factor : {0x1p-30, 0x1p30}) {
    std::vector<float> scaled = scan.image.values;
    for (float& value : scaled) value *= static_cast<float>(factor);
    save_image(folder / "scan.nii", scan.image.space, scaled);
    bootstrap(fmt::format("sh_order: 4, min_signal: {}", factor));
    EXPECT_TRUE(result() == usual) << factor;
  }
}

TEST_P(Bootstrapping, RoundingGivesAFlatOdfNoPeak) {
  // Beyond a bundle's end, at x = 6, every direction has the same signal: that of tissue, or one that is
  // clipped.
  const std::size_t volumes = scan.b0_count + scan.directions.size();
  const std::size_t plane = scan.image.values.size() / scan.image.space.shape[0];
  save_seeds(Line(20, {4, 11, 2}));
  for (const float signal : {400.0F, 130.0F, 900.0F}) {
    std::vector<float> values(scan.image.values.size(), 900);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i % volumes < 3) continue;
      const double along = scan.directions[i % volumes - 3][0];
      values[i] = i < 7 * plane ? static_cast<float>(500 * std::exp(-2.8 * along * along)) : signal;
    }
    save_image(folder / "scan.nii", scan.image.space, values);
    for (const std::string model : {"csa, sh_order: 4", "opdt, sh_order: 6"}) {
      for (const Variant& variant : few_variants()) {
        SCOPED_TRACE(fmt::format("{} {} {}", signal, model, variant.macros));
        bootstrap(fmt::format("model: {}, max_peaks: 1, max_angle: 90, macros: {}", model, variant.macros));
        ASSERT_EQ(result().size(), 20U);
        for (const Streamline& line : result()) {
          for (const auto& point : line) ASSERT_LT(scan.image.space.to_voxel(point)[0], 7.51);
        }
      }
    }
  }
}

TEST_P(Bootstrapping, WarnsOfAFaintScanAndOfHalvesThatAreCutOff) {
  save_seeds(random_points(scan.image.space, 20, 7));
  EXPECT_THAT(bootstrap("sh_order: 4").warnings, testing::IsEmpty());
  EXPECT_THAT(bootstrap("sh_order: 4, max_steps: 4").warnings,
              Contains(HasSubstr("cut off at 3 mm by `max_steps`")));
  for (float& value : scan.image.values) value /= 900;
  save_image(folder / "scan.nii", scan.image.space, scan.image.values);
  EXPECT_THAT(bootstrap("sh_order: 4").warnings, Contains(HasSubstr("`min_signal`")));
}

TEST_P(Bootstrapping, CountsSeedPointsThatGiveNothing) {
  save_seeds({{5, 22, 5}, {-0.51, 3, 3}, {1e9, 0, 0}});
  const Report report = bootstrap("sh_order: 4");
  EXPECT_TRUE(result().empty());
  EXPECT_EQ(reported(report, "track", "seeds_without_peak").as_int(), 1);
  EXPECT_EQ(reported(report, "track", "seeds_outside_image").as_int(), 2);
  EXPECT_THAT(report.warnings, Contains(HasSubstr("2 of 3 seed points lie outside the image")));
}

TEST_P(Bootstrapping, KeepsPointsClearOfTheBorderByMoreThanRounding) {
  save_seeds({{5, 5, -0.49998}, {18.49998, 5, 5}});
  bootstrap("sh_order: 4, max_peaks: 1");
  ASSERT_EQ(result().size(), 2U);
  for (const Streamline& streamline : result()) {
    for (const auto& point : streamline) {
      EXPECT_GT(scan.image.space.to_voxel(point)[2], -0.4996);
      EXPECT_LT(scan.image.space.to_voxel(point)[0], 18.4996);
    }
  }
}

TEST_P(Bootstrapping, RefusesWhatCannotBeTracked) {
  save_seeds({{5, 5, 5}});
  EXPECT_THAT(error_of([&] { bootstrap("sh_order: 8"); }), HasSubstr("need more than 45 directions"));
  EXPECT_THAT(error_of([&] { bootstrap("step_mm: 500"); }),
              HasSubstr("does not suit voxels of 2 x 1.5 x 3 mm"));
  EXPECT_THAT(error_of([&] { bootstrap("seed_count: 5"); }), HasSubstr("is for a mask"));
  folder.write("seeds.txt", "1 2\n3 4\n");
  EXPECT_THAT(error_of([&] { bootstrap("max_peaks: 1"); }), HasSubstr("seeds.txt has 2 rows of 2 numbers"));

  // Only one direction leaves the plane, so the fit of order 2 passes through it.
  std::string vectors = "0 0 0\n0 0 0\n0 0 0\n0 0 1\n0.6 0 0.8\n0 0.6 0.8\n";
  for (int i = 3; i < 37; ++i) vectors += fmt::format("{} {} 0\n", std::cos(i), std::sin(i));
  folder.write("scan.bvec", vectors);
  EXPECT_THAT(error_of([&] { bootstrap("sh_order: 2"); }), HasSubstr("leverage"));
}

}  // namespace
}  // namespace kiln::test
