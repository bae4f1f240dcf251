// Sources, masks and the refusal of bad input.
#include <cmath>

#include "formats/array_files.hpp"
#include "lab.hpp"
#include "support/saved_forms.hpp"

namespace kiln::test::eikonal {
namespace {

using testing::HasSubstr;

EIKONAL_SUITE(Sources);

TEST_P(Sources, APointBetweenNodesHoldsTheCornersOfItsCell) {
  const Volume speed = Volume::random({20, 30}, 1, 0.5, 2);
  std::map<Shape, double> corners;
  for (const Shape& node : {Shape{4, 7}, {4, 8}, {5, 7}, {5, 8}})
    corners[node] = distance({node.begin(), node.end()}, {4.25, 7.5}, {2, 3}) / speed.at(node);
  const Volume times = solve(speed, "source: [4.25, 7.5], spacing: [2, 3]");
  EXPECT_LT(difference(times, march(speed, {2, 3}, corners)).largest, 1e-6);
}

TEST_P(Sources, APointBesideADiagonalWallStaysOnItsSide) {
  const Volume speed = Volume::of({9, 9}, [](const Numbers& at) { return at[0] + at[1] == 7 ? 0 : 1; });
  const Volume times = solve(speed, "source: [3.3, 3.4]");
  EXPECT_NEAR(times.at({3, 3}), 0.5, 1e-6);
  EXPECT_EQ(times.at({4, 4}), inf);
}

TEST_P(Sources, APointMidwayToAWallStartsFromTheOpenNode) {
  const Volume speed = Volume::of({11, 21}, [](const Numbers& at) { return at[1] == 10 ? 0 : 1; });
  const Volume left = solve(speed, "source: [5, 9.5]");
  EXPECT_NEAR(left.at({5, 0}), 9.5, 1e-5);
  EXPECT_EQ(left.at({5, 11}), inf);
  EXPECT_NEAR(solve(speed, "source: [5, 10.5]").at({5, 20}), 9.5, 1e-5);
}

TEST_P(Sources, HoldTheirStartTimesUnlessTheyMayBeOvertaken) {
  const Volume speed = Volume::random({40, 50}, 2, 0.5, 2);
  const std::string keys = "source: [[0, 0], [39, 20], [3, 3]], start: [-5, 4, 90]";
  EXPECT_LT(difference(solve(speed, keys), march(speed, {1, 1}, {{{0, 0}, -5}, {{39, 20}, 4}, {{3, 3}, 90}}))
                .largest,
            1e-6);
  EXPECT_LT(
      difference(solve(speed, keys + ", overtake: true"), march(speed, {1, 1}, {{{0, 0}, -5}, {{39, 20}, 4}}))
          .largest,
      1e-6);
}

TEST_P(Sources, ABatchGivesEachItsOwnFieldInSlabsOfAnySize) {
  const Volume speed = Volume::random({13, 17, 19}, 3, 0.5, 2);
  const std::vector<Shape> points = {{0, 0, 0}, {12, 8, 7}, {8, 16, 18}, {7, 7, 8}, {0, 9, 15}};
  folder.write("points.csv", "name,k,j,i,start\nA,0,0,0,0\nB,7,8,12,1\nC,18,16,8,2\nD,8,7,7,3\nE,15,9,0,4\n");
  for (const std::int64_t slab : {0, 2}) {
    settings.slab_items = slab;
    const Volume fields = solve(speed, "source_table: points.csv, batch: true");
    ASSERT_EQ(fields.shape, (Shape{5, 13, 17, 19}));
    for (int i = 0; i < 5; ++i)
      EXPECT_LT(difference(fields.item(i), march(speed, {1, 1, 1}, {{points[i], i}})).largest, 1e-6);
  }
}

TEST_P(Sources, AndReceiversComeFromATableHoweverItWasSaved) {
  give("speed", Volume::filled({4, 9}, 1));
  const auto survey = [&](const std::filesystem::path& path) {
    run({fmt::format("op: eikonal.travel_time, batch: true, source_table: '{}'", path.string()),
         fmt::format("id: at, op: eikonal.arrivals, receiver_table: '{}'", path.string()),
         "op: eikonal.write_arrivals, path: times.tsv",
         "op: eikonal.write_arrivals, inputs: {arrivals: at}, path: pairs.tsv, layout: pairs",
         "op: io.read, path: speed.npy"});
    return load_table("times.tsv");
  };
  const std::string clean = "name\tj\ti\tstart\n=A1\t0\t2\t0.5\nB\t8\t2\t1.5\n";
  const std::vector<std::vector<std::string>> expected = {
      {"source", "'=A1", "B"}, {"'=A1", "0.5", "8.5"}, {"B", "9.5", "1.5"}};
  for_each_saved_form(clean, {}, [&](const auto& path) { EXPECT_EQ(survey(path), expected); });
  EXPECT_THAT(load_table("pairs.tsv").at(1), testing::ElementsAre("'=A1", "'=A1", "0.5"));
  EXPECT_THAT(error_of([&] { survey(folder.write("commas.txt", with_decimal_commas(clean))); }),
              HasSubstr("decimal comma"));
}

TEST_P(Sources, ComeFromAnImageOrOneOfItsLabels) {
  const Volume speed = Volume::random({40, 70}, 4, 0.5, 2);
  std::map<Shape, double> all;
  std::map<Shape, double> sevens;
  give("seeds",
       Volume::of(speed.shape,
                  [&](const Numbers& at) {
                    const int label = at[0] >= 14 && at[0] < 16 && at[1] < 32 ? 7
                                      : distance(at, {30, 60}) < 4            ? 2
                                                                              : 0;
                    if (label != 0) all[{at.begin(), at.end()}] = 0;
                    if (label == 7) sevens[{at.begin(), at.end()}] = 0;
                    return label;
                  }),
       DType::uint8);
  EXPECT_LT(difference(solve(speed, ""), march(speed, {1, 1}, all)).largest, 1e-6);
  EXPECT_LT(difference(solve(speed, "label: 7, order: 2"), march(speed, {1, 1}, sevens, 2)).mean, 1e-5);
  EXPECT_THAT(error_of([&] { solve(speed, "label: 3"); }), HasSubstr("marks no node"));
  EXPECT_THAT(error_of([&] { solve(speed, "stop: -1"); }), HasSubstr("every node unreached"));
  Volume walled = speed;
  walled.at({15, 3}) = 0;
  EXPECT_THAT(error_of([&] { solve(walled, ""); }), HasSubstr("index [15, 3] of `seeds` is in a wall"));
}

TEST_P(Sources, ComeFromThePartOfAPlaneThatIsOpen) {
  Volume speed = Volume::random({9, 21, 40}, 6, 0.5, 2);
  const Shape wall = {0, 7, 39};
  speed.at(wall) = 0;
  for (const auto& [axis, index] : {std::pair{0, 0}, {1, 7}, {2, -1}}) {
    std::map<Shape, double> open;
    for (std::int64_t i = 0; i < element_count(speed.shape); ++i) {
      const Shape node = {i / 40 / 21, i / 40 % 21, i % 40};
      if (node[axis] == wall[axis] && node != wall) open[node] = 0;
    }
    const Volume times = solve(speed, fmt::format("source_plane: [{}, {}]", axis, index));
    EXPECT_LT(difference(times, march(speed, {1, 1, 1}, open)).largest, 1e-6) << axis;
  }
  const auto error = [&](const Volume& given, const std::string& keys) {
    return error_of([&] { solve(given, "source_plane: " + keys); });
  };
  EXPECT_THAT(error(speed, "[3, 0]"), HasSubstr("an axis from 0 to 2"));
  EXPECT_THAT(error(speed, "[0, 9]"), HasSubstr("outside the grid"));
  EXPECT_THAT(error(speed, "[0, 0], source: [1, 1, 1]"), HasSubstr("does not go with"));
  EXPECT_THAT(error(Volume::filled(speed.shape, 0), "[0, 0]"), HasSubstr("lies in walls"));
}

TEST_P(Sources, MayBeInPhysicalOrWorldCoordinatesWithTheFilesSpacing) {
  const Volume speed = Volume::random({9, 10, 11}, 5, 0.5, 2);
  const Volume expected = solve(speed, "source: [3, 9, 4.5], spacing: [0.1, 0.25, 2]");
  EXPECT_EQ(
      solve(speed,
            "source: [100.3, 2.25, 4], origin: [100, 0, -5], spacing: [0.1, 0.25, 2], coordinates: physical")
          .values,
      expected.values);
  // Times are a positive array with a spacing, and so serve as speeds in files that keep one, or an affine.
  const auto solve_file = [&](const std::string& from, const std::string& to,
                              std::map<std::string, std::string> keys) {
    keys.insert({{"speed", "@" + from}, {"output", "@" + to}, {"source", "[3,4,4.5]"}, {"start", "1"}});
    run_shipped("eikonal_travel_time", keys);
  };
  solve_file("speed.npy", "v.h5", {{"spacing", "[0.5,0.25,2]"}});
  solve_file("v.h5", "a.npy", {});
  solve_file("v.h5", "b.npy", {{"spacing", "[0.5,0.25,2]"}});
  EXPECT_EQ(load("a.npy").values, load("b.npy").values);

  solve_file("speed.npy", "v.nii", {});
  const auto affine = formats::open_array(folder / "v.nii")->spec().affine.value_or(std::array<double, 16>{});
  Numbers world;
  for (std::size_t row = 0; row < 12; row += 4)
    world.push_back(affine[row] * 3 + affine[row + 1] * 4 + affine[row + 2] * 4.5 + affine[row + 3]);
  solve_file("v.nii", "a.npy", {{"source", list(world)}, {"coordinates", "world"}});
  solve_file("v.nii", "b.npy", {});
  EXPECT_EQ(load("a.npy").values, load("b.npy").values);
}

TEST_P(Sources, FollowTheCoordinatesOfTheFilesAxes) {
  const auto solve_with = [&](const Numbers& depths, const std::string& keys) {
    std::vector<float> speed(12, 1);
    const ArraySpec spec{DType::float32, {{.name = "depth", .size = 3, .coordinates = depths}, {"x", 4}}};
    std::filesystem::remove(folder / "v.h5");
    const auto writer = formats::plan_array_output(folder / "v.h5", spec).create(folder / "v.h5");
    writer->write({speed.data(), spec.dtype, spec.shape(), {0, 0}});
    writer->close();
    return run({"op: io.read, path: v.h5",
                "op: eikonal.travel_time, coordinates: physical, source: [520, 0], " + keys});
  };
  EXPECT_EQ(solve_with({500, 510, 520}, "spacing: 10").at({2, 0}), 0);
  EXPECT_EQ(solve_with({520, 510, 500}, "spacing: 10").at({0, 0}), 0);
  EXPECT_THAT(error_of([&] {
                solve_with({500, 510, 540}, "spacing: 10");
              }),
              HasSubstr("not its spacing, 10, apart"));
}

TEST_P(Sources, NanIsRefusedWithItsIndexUnlessMasked) {
  Volume speed = Volume::random({12, 1, 300}, 6, 0.5, 2);
  speed.at({7, 0, 5}) = speed.at({4, 0, 250}) = NAN;
  speed.at({9, 0, 9}) = inf;
  speed.at({2, 0, 2}) = -1;
  EXPECT_THAT(error_of([&] { solve(speed, "source: [0, 0, 0]"); }), HasSubstr("index [4, 0, 250] is NaN"));

  Volume mask = speed;
  for (double& value : mask.values) value = std::isfinite(value) ? 3 : 0;
  Volume walled = speed;
  for (double& value : walled.values) value = std::isfinite(value) ? value : 0;
  const Volume expected = march(walled, {1, 1, 1}, {{{0, 0, 0}, 0}});
  EXPECT_LT(difference(solve(speed, "source: [0, 0, 0], nan: wall"), expected).largest, 1e-6);
  give("mask", mask, DType::uint8);
  EXPECT_LT(difference(solve(speed, "source: [0, 0, 0]"), expected).largest, 1e-6);
  EXPECT_THAT(error_of([&] { solve(speed, "source: [7, 0, 5]"); }), HasSubstr("is in a wall"));
  EXPECT_THAT(error_of([&] {
                solve(Volume::filled({12, 300}, 1), "source: [0, 0]");
              }),
              HasSubstr("the input 'mask' is"));
}

TEST_P(Sources, MistakesAreRefusedWithTheirCause) {
  Volume speed = Volume::filled({10, 20}, 1);
  speed.at({5, 5}) = 0;
  folder.write("far.tsv", "name\ti\tj\nok\t1\t1\nfar\t3\t20\n");
  folder.write("walled.tsv", "name\ti\tj\nok\t1\t1\nrock\t5\t5\n");
  folder.write("xy.csv", "x,y\n1,2\n");
  folder.write("twice.csv", "name,i,j\nA,1,1\nA,2,2\n");
  folder.write("bare.txt", "1 1\n2 2\n");
  folder.write("none.csv", "i,j\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"source: [9.01, 0]", "outside the grid: its index on axis 0 is 9.01"},
      {"source: [0, -0.001]", "outside the grid"},
      {"source: [5.2, 4.9]", "the source at [5.2, 4.9] is in a wall"},
      {"source: [1, 2, 3]", "a list of 2 numbers"},
      {"source: [[1, 2], 3]", "a list of 2 numbers"},
      {"source: [a, b]", "a list of 2 numbers"},
      {"order: 1", "there is no source"},
      {"source_table: far.tsv", "far.tsv:3) is outside"},
      {"source_table: walled.tsv", "walled.tsv:3) is in a wall"},
      {"source_table: xy.csv", "xy.csv needs the columns i, j"},
      {"source_table: none.csv", "none.csv lists no source"},
      {"source_table: bare.txt", "bare.txt needs the columns i, j"},
      {"source_table: twice.csv, batch: true", "twice.csv:3) are both called 'A'"},
      {"source_table: xy.csv, columns: [x, x]", "a column of its own"},
      {"source: [1, 1], spacing: [1, 0]", "above 0"},
      {"source: [1, 1], spacing: [1, 1, 1]", "has 3 values for 2 axes"},
      {"source: [1, 1], start: [1, 2]", "2 start times"},
      {"source: [1, 1], stop: -1", "every node unreached"},
      {"source: [[1, 1], [2, 2]], start: [5, 4], stop: 3", "the first source starts at 4"},
      {"source: [1, 1], coordinates: world", "affine"},
      {"source: [[1, 1], [2, 2]], factored: true", "one point source"},
      {"source: [1, 1], overtake: true, order: 2", "only plain first order"}};
  for (const auto& mistake : cases)
    EXPECT_THAT(error_of([&] { solve(speed, mistake.first); }), HasSubstr(mistake.second));
  EXPECT_THAT(error_of([&] {
                run({"op: eikonal.travel_time, source_table: twice.csv",
                     "op: eikonal.arrivals, receiver_table: twice.csv"});
              }),
              testing::AllOf(HasSubstr("the receiver 'A' at [1, 1]"), HasSubstr("both called 'A'")));
  EXPECT_EQ(solve(speed, "source_table: xy.csv, columns: [y, x]").at({2, 1}), 0);
}

}  // namespace
}  // namespace kiln::test::eikonal
