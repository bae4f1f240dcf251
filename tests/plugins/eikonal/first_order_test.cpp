// First order against fast marching, on awkward grids.
#include <cmath>
#include <random>

#include "lab.hpp"

namespace kiln::test::eikonal {
namespace {

using testing::HasSubstr;

EIKONAL_SUITE(FirstOrder);

TEST_P(FirstOrder, GivesTheKnownValuesBesideASource) {
  const Volume times = solve(Volume::filled({3, 3, 3}, 1), "source: [1, 1, 1]");
  EXPECT_EQ(times.at({1, 1, 1}), 0);
  EXPECT_FALSE(std::signbit(times.at({1, 1, 1})));
  EXPECT_NEAR(times.at({1, 1, 2}), 1, 2e-7);
  EXPECT_NEAR(times.at({1, 0, 2}), 1.7071067812, 4e-7);
  EXPECT_NEAR(times.at({2, 0, 2}), 2.2844570504, 6e-7);
}

TEST_P(FirstOrder, MatchesFastMarchingOnAnyShapeWithWalls) {
  const std::vector<Shape> shapes = {{1, 1},    {1, 1, 1},   {1, 70},     {70, 1},     {2, 2},     {17, 33},
                                     {65, 97},  {1, 19, 37}, {19, 1, 37}, {19, 37, 1}, {1, 41, 1}, {2, 2, 2},
                                     {8, 8, 8}, {9, 17, 7},  {3, 50, 2},  {25, 26, 27}};
  std::mt19937 bits(1);
  for (const Shape& shape : shapes) {
    for (const Numbers& steps : {Numbers{0.5, 0.5, 0.5}, Numbers{0.3, 2, 0.7}}) {
      const Numbers spacing(steps.begin(), steps.begin() + std::ssize(shape));
      Volume speed = Volume::random(shape, bits(), 0.1, 3, 0.25);
      Shape source;
      for (const std::int64_t size : shape) source.push_back(static_cast<std::int64_t>(bits() % size));
      speed.at(source) = 1;
      const Volume times = solve(speed, fmt::format("source: {}, spacing: {}", list(source), list(spacing)));
      EXPECT_LT(difference(times, march(speed, spacing, {{source, 0}})).largest, 2e-6)
          << list(shape) << list(spacing);
    }
  }
}

TEST_P(FirstOrder, ReachesDoublePrecision) {
  const Volume speed = Volume::random({21, 18, 23}, 2, 0.2, 3);
  const Volume times = solve(speed, "source: [3, 17, 9], spacing: [1, 0.3, 2]", DType::float64);
  EXPECT_LT(difference(times, march(speed, {1, 0.3, 2}, {{{3, 17, 9}, 0}})).largest, 1e-14);
}

TEST_P(FirstOrder, DoesNotDependOnTheUnits) {
  const Volume speed = Volume::random({20, 19, 22}, 3, 0.2, 3);
  const Volume expected = solve(speed, "source: [4, 5.5, 6], spacing: [1, 2, 3]");
  const Value sweeps = reported(report, "solve", "sweeps_per_tile");
  for (const auto& [length, pace] : {std::pair{0x1p-50, 0x1p50}, {0x1p40, 0x1p-50}, {0x1p-70, 0x1p-70}}) {
    Volume scaled = speed;
    for (double& value : scaled.values) value *= pace;
    Volume times =
        solve(scaled, "source: [4, 5.5, 6], spacing: " + list(Numbers{length, 2 * length, 3 * length}));
    for (double& value : times.values) value *= pace / length;
    EXPECT_EQ(difference(times, expected).largest, 0) << length;
    EXPECT_EQ(reported(report, "solve", "sweeps_per_tile"), sweeps);
  }
}

TEST_P(FirstOrder, UnitsBeyondTheTypeAreRefused) {
  const std::vector<std::tuple<double, std::string, std::string>> cases = {
      {1e-20, "source: [0, 0], spacing: 1e20", "index [0, 1] overflows"},
      {1e-20, "source: [0.5, 0.5], spacing: 1e20", "index [0, 0] overflows"},
      {1e-19, "source: [0, 0], spacing: 1e18", "overflows"},
      {1, "source: [0, 0], start: 1e39", "overflows"},
      {1e20, "source: [0, 0], spacing: 1e-20", "underflows"},
      {1e-36, "source: [0, 0], spacing: 1e-40", "the spacing 1e-40"},
      {1e36, "source: [0, 0], spacing: 1e46", "the spacing 1e+46"}};
  for (const auto& one : cases) {
    EXPECT_THAT(error_of([&] {
                  solve(Volume::filled({20, 30}, std::get<0>(one)), std::get<1>(one));
                }),
                testing::AllOf(HasSubstr(std::get<2>(one)), HasSubstr("`dtype: float64`")));
  }
  for (const double speed : {1e-18, 1e18}) {
    const Volume times =
        solve(Volume::filled({20, 30}, speed), fmt::format("source: [0, 0], spacing: {}", 1 / speed));
    EXPECT_NEAR(times.at({0, 29}) * speed * speed, 29, 1e-4);
  }
}

TEST_P(FirstOrder, KeepsEachTimeAccurateAcrossHugeContrasts) {
  for (const Shape& shape : {Shape{90, 70}, Shape{20, 21, 22}}) {
    Volume speed = Volume::random(shape, 4, -20, 10);
    for (double& value : speed.values) value = static_cast<float>(std::pow(10.0, value));
    const Shape source(shape.size(), 7);
    const Volume times = solve(speed, "source: " + list(source));
    const Volume expected = march(speed, {1, 1, 1}, {{source, 0}});
    for (std::size_t i = 0; i < times.values.size(); ++i)
      ASSERT_NEAR(times.values[i], expected.values[i], 2e-5 * expected.values[i]) << i;
  }
}

TEST_P(FirstOrder, FollowsALongWindingCorridor) {
  const Volume speed = Volume::of({511, 512}, [](const Numbers& at) {
    const auto row = static_cast<int>(at[0]);
    return row % 2 == 0 || at[1] == (row % 4 == 1 ? 511 : 0) ? 1.3F : 0;
  });
  const Volume times = solve(speed, "source: [0, 0], spacing: 0.1");
  const Volume expected = march(speed, {0.1, 0.1}, {{{0, 0}, 0}});
  // What rounding at each of the 131,326 nodes would make of it.
  float rounded = 0;
  for (int step = 0; step < 256 * 513 - 2; ++step) rounded += 0.1F / 1.3F;
  EXPECT_LT(difference(times, expected).largest, std::abs(rounded / expected.largest() - 1) / 4);
}

TEST_P(FirstOrder, SourcesInAllEightCornersGiveMirrorImages) {
  const Shape shape = {19, 22, 27};
  std::vector<std::string> corners(8);
  for (int i = 0; i < 8; ++i) corners[i] = list(Shape{i / 4 * 18LL, i / 2 % 2 * 21LL, i % 2 * 26LL});
  for (const char* scheme : {"order: 1", "order: 2", "order: 2, factored: true"}) {
    const Volume fields =
        solve(Volume::filled(shape, 2), fmt::format("source: {}, batch: true, {}", list(corners), scheme));
    for (int i = 1; i < 8; ++i) {
      const Volume mirrored = Volume::of(shape, [&](const Numbers& at) {
        return fields.at({i, std::abs(i / 4 * 18L - std::lround(at[0])),
                          std::abs(i / 2 % 2 * 21L - std::lround(at[1])),
                          std::abs(i % 2 * 26L - std::lround(at[2]))});
      });
      EXPECT_LT(difference(mirrored, fields.item(0)).largest, 3e-6) << scheme << corners[i];
    }
  }
}

TEST_P(FirstOrder, FortranOrderAndRepeatedRunsGiveTheSameBits) {
  const Volume speed = Volume::random({30, 41, 52}, 5, 0.1, 2);
  const Volume expected = solve(speed, "source: [3, 30, 20], spacing: [1, 2, 3]");
  std::string header = "{'descr': '<f4', 'fortran_order': True, 'shape': (30, 41, 52), }";
  header.resize(117, ' ');
  const Volume turned = Volume::of({52, 41, 30}, [&](const Numbers& at) {
    return speed.at({at.rbegin(), at.rend()});
  });
  const std::vector<float> elements(turned.values.begin(), turned.values.end());
  folder.write("fortran.npy", std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + "\n" +
                                  HostArray::of(DType::float32, turned.shape, elements).bytes);
  run_shipped(
      "eikonal_travel_time",
      {{"speed", "@fortran.npy"}, {"spacing", "[1,2,3]"}, {"source", "[3,30,20]"}, {"output", "@t.npy"}});
  EXPECT_EQ(load("t.npy").values, expected.values);
}

TEST_P(FirstOrder, AStopTimeLeavesLaterNodesUnreachedAndUnvisited) {
  const Volume speed = Volume::random({200, 210}, 6, 0.5, 2);
  for (const int order : {1, 2}) {
    solve(speed, fmt::format("source: [50, 60], order: {}", order));
    const double whole = reported(report, "solve", "visits_per_tile").as_number();
    Volume expected = march(speed, {1, 1}, {{{50, 60}, 3}}, order);
    for (double& time : expected.values) time = time > 23 ? inf : time;
    const Volume times = solve(speed, fmt::format("source: [50, 60], start: 3, stop: 23, order: {}", order));
    EXPECT_LT(difference(times, expected).largest, 1e-5);
    EXPECT_LT(reported(report, "solve", "visits_per_tile").as_number(), whole / 4);
  }
}

TEST_P(FirstOrder, AToleranceSavesSweepsAndBoundsTheError) {
  const Volume speed = Volume::random({40, 40, 40}, 7, 0.5, 2);
  const Volume expected = solve(speed, "source: [1, 2, 3]");
  const double sweeps = reported(report, "solve", "sweeps_per_tile").as_number();
  EXPECT_LT(difference(solve(speed, "source: [1, 2, 3], tolerance: 0.01"), expected).largest, 0.01);
  EXPECT_LT(reported(report, "solve", "sweeps_per_tile").as_number(), sweeps);
}

TEST_P(FirstOrder, ARoundLimitIsAnErrorAndLeavesNoResult) {
  EXPECT_THAT(error_of(
                  [&] {
                    solve(Volume::filled({300, 300}, 1), "source: [0, 0], max_rounds: 3");
                  },
                  Status::failure),
              HasSubstr("did not converge in 3 rounds"));
  EXPECT_FALSE(exists(folder / "out.npy"));
}

TEST_P(FirstOrder, NeedsLittleMoreMemoryThanItsSpeedAndTimes) {
  solve(Volume::filled({64, 64, 64}, 1), "source: [0, 0, 0]");
  EXPECT_LT(static_cast<double>(report.peak_device_bytes), 8.2 * 64 * 64 * 64);
}

TEST_P(FirstOrder, TheBenchmarkModelsGiveTheirCheckValues) {
  if (!is_gpu()) GTEST_SKIP() << "too slow for the CPU";
  for (const auto& [model, largest, mean] : {std::tuple{"const", 0.8769107, 0.4872020},
                                             {"sine", 0.8359580, 0.4582694},
                                             {"maze", 3.6365334, 1.6468709}}) {
    const Volume times = run({fmt::format("op: eikonal.model, kind: {}, shape: [256, 256, 256]", model),
                              "op: eikonal.travel_time, source: [128, 128, 128]"});
    EXPECT_NEAR(times.largest(), largest, 1e-5 * largest) << model;
    EXPECT_NEAR(times.mean(), mean, 1e-5 * mean) << model;
  }
}

}  // namespace
}  // namespace kiln::test::eikonal
