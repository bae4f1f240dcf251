// Arrival tables, rays and pictures.
#include <cmath>

#include "formats/files/arrays.hpp"
#include "kiln/text.hpp"
#include "lab.hpp"

namespace kiln::test::eikonal {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Path = std::vector<Numbers>;

class Results : public Lab {
 protected:
  /// By the names of the source and the receiver, joined.
  [[nodiscard]] std::map<std::string, Path> load_rays() const {
    std::map<std::string, Path> rays;
    const auto rows = load_table("rays.tsv");
    for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
      Numbers& point = rays[row->at(0) + row->at(1)].emplace_back();
      for (auto cell = row->begin() + 2; cell != row->end(); ++cell)
        point.push_back(parse_number(*cell).value_or(NAN));
    }
    return rays;
  }

  std::map<std::string, Path> trace(const Volume& speed, std::map<std::string, std::string> variables) {
    give("speed", speed);
    variables.insert({{"speed", "@speed.npy"}, {"output", "@t.npy"}, {"rays", "@rays.tsv"}});
    run_shipped("eikonal_travel_time", variables);
    return load_rays();
  }
};
INSTANTIATE_TEST_SUITE_P(On, Results, testing::ValuesIn(devices()),
                         [](const auto& test) { return test.param; });

double length_of(const Path& path) {
  double length = 0;
  for (std::size_t i = 1; i < path.size(); ++i) length += distance(path[i - 1], path[i]);
  return length;
}

TEST_P(Results, AStationTableHoldsEachPairsTimeAndRay) {
  Volume speed = Volume::filled({12, 20, 25}, 2000);
  speed.at({11, 19, 24}) = -1;
  give("speed", speed);
  const std::map<std::string, Numbers> points = {{"a", {550, 1230, 5700}},
                                                 {"b", {0, 1000, 5000}},
                                                 {"c", {1000, 2000, 7000}},
                                                 {"X", {0, 2775, 5110}},
                                                 {"Y", {560, 1250, 5690}}};
  folder.write("events.csv",
               "id,east,north,depth,start\na,5700,1230,550,10\nb,5000,1000,0,0\nc,7000,2000,1000,-1\n");
  folder.write("stations.csv",
               "station,depth,north,east\nX,0,2775,5110\nY,560,1250,5690\nZ,1100,2900,7400\n");
  const Numbers starts = {10, 0, -1};
  settings.slab_items = 2;
  std::map<std::string, std::string> variables = {{"speed", "@speed.npy"},
                                                  {"spacing", "100"},
                                                  {"origin", "[0,1000,5000]"},
                                                  {"coordinates", "physical"},
                                                  {"columns", "[depth,north,east]"},
                                                  {"source_table", "@events.csv"},
                                                  {"receiver_table", "@stations.csv"},
                                                  {"output", "@times.tsv"},
                                                  {"array", "@times.npy"},
                                                  {"rays", "@rays.tsv"}};
  run_shipped("eikonal_stations", variables);
  const auto table = load_table("times.tsv");
  const auto rays = load_rays();
  ASSERT_EQ(table.size(), 4);
  EXPECT_THAT(table[0], ElementsAre("source", "X", "Y", "Z"));
  EXPECT_THAT(load_table("rays.tsv")[0], ElementsAre("source", "receiver", "depth", "north", "east"));
  EXPECT_EQ(rays.size(), 6);
  for (int i = 0; i < 3; ++i) {
    const std::vector<std::string>& row = table[i + 1];
    for (int j = 0; j < 2; ++j) {
      const Numbers& source = points.at(row[0]);
      const Numbers& receiver = points.at(table[0][j + 1]);
      const double time = load("times.npy").at({i, j});
      EXPECT_NEAR(time, starts.at(i) + distance(source, receiver) / 2000, 5e-6);
      EXPECT_FLOAT_EQ(parse_number(row[j + 1]).value_or(NAN), time);
      const Path& ray = rays.at(row[0] + table[0][j + 1]);
      EXPECT_LT(distance(ray.front(), receiver) + distance(ray.back(), source), 1e-6);
      EXPECT_LT(length_of(ray), distance(source, receiver) + 30);
    }
    EXPECT_EQ(row[3], "Inf");
  }
  variables["layout"] = "pairs";
  run_shipped("eikonal_stations", variables);
  EXPECT_THAT(load_table("times.tsv").at(5), ElementsAre("b", "Y", table[2][2]));
}

TEST_P(Results, ReceiversOnNodesGetTheNodesTimesAndOutsideAreRefused) {
  const std::string field = "op: eikonal.travel_time, source: [[2, 3], [15, 4]]";
  const Volume times = solve(Volume::random({20, 21}, 1, 0.5, 2), "source: [[2, 3], [15, 4]]");
  const Volume arrivals = run({field, "op: eikonal.arrivals, receiver: [[19, 20], [2, 3], [7, 8.25]]"});
  EXPECT_THAT(arrivals.values,
              ElementsAre(times.at({19, 20}), 0,
                          testing::DoubleNear(0.75 * times.at({7, 8}) + 0.25 * times.at({7, 9}), 1e-6)));
  EXPECT_THAT(error_of([&] {
                run({field, "op: eikonal.arrivals, receiver: [20, 0]"});
              }),
              HasSubstr("outside the grid"));
}

TEST_P(Results, PositionsFollowTimesThatAreStoredAndCropped) {
  give("speed", Volume::random({20, 21}, 1, 0.5, 2));
  const std::string field = "id: t, op: eikonal.travel_time, source: [8, 9], spacing: 2, origin: [100, -50]";
  const Volume times = run({field});
  run({field, "op: io.write, path: t.h5", "op: io.read, path: speed.npy"});
  // The sources' indices no longer hold, so the time is a plain mean.
  const Volume arrivals = run({"op: io.read, path: t.h5", "op: image.crop, start: [3, 2]",
                               "op: eikonal.arrivals, receiver: [122, -27], coordinates: physical"});
  EXPECT_NEAR(arrivals.values.at(0), (times.at({11, 11}) + times.at({11, 12})) / 2, 1e-5);
}

TEST_P(Results, ARayInALinearGradientIsACircularArc) {
  const Volume speed = Volume::of({80, 200}, [](const Numbers& at) { return 50 + at[0]; });
  const Path ray =
      trace(speed, {{"source", "[0,10]"}, {"receiver", "[0,190]"}, {"order", "2"}, {"factored", "true"}})
          .at("00");
  ASSERT_GT(ray.size(), 300);
  for (const Numbers& point : ray) EXPECT_NEAR(distance(point, {-50, 100}), std::hypot(50, 90), 0.15);
}

TEST_P(Results, RaysFindTheirWayAmongWallsWithoutEnteringOne) {
  for (const Shape& shape : {Shape{60, 70}, Shape{20, 18, 22}}) {
    Volume speed = Volume::random(shape, 2, 0.05, 2, 0.3);
    const Shape source(shape.size(), 9);
    speed.at(source) = 1;
    std::vector<std::string> receivers;
    for (std::int64_t i = 0; i < 40; ++i) {
      Shape node = {i * 7 % shape[0], i * 11 % shape[1], i % 22};
      node.resize(shape.size());
      receivers.push_back(list(node));
    }
    const auto rays = trace(speed, {{"source", list(source)}, {"receiver", list(receivers)}});
    EXPECT_GT(rays.size(), 15);
    EXPECT_EQ(reported(report, "trace", "unreached_receivers"), Value(40 - rays.size()));
    for (const auto& [name, ray] : rays) {
      EXPECT_EQ(ray.back(), Numbers(source.begin(), source.end()));
      for (std::size_t i = 1; i < ray.size(); ++i) {
        Shape nearest;
        for (const double index : ray[i]) nearest.push_back(std::lround(index));
        EXPECT_GT(speed.at(nearest), 0);
        EXPECT_LT(distance(ray[i - 1], ray[i]), 1.7);
      }
    }
  }
}

TEST_P(Results, ThePictureHasTheGridsProportionsItsContoursAndItsWalls) {
  give("speed", Volume::of({3, 20, 100}, [](const Numbers& at) { return at[2] >= 90 ? 0 : 1; }));
  give("seeds", Volume::of({3, 20, 100}, [](const Numbers& at) { return at[2] == 0 ? 1 : 0; }), DType::uint8);
  run({"id: solve, op: eikonal.travel_time, inputs: {speed: speed, seeds: seeds}, spacing: [1, 2, 1]",
       "id: draw, op: eikonal.preview, path: a.png, size: 500, interval: 20",
       "op: eikonal.arrivals, inputs: {times: solve}, receiver: [0, 0, 0]"});
  const HostArray picture = load_png(folder / "a.png");
  ASSERT_EQ(picture.shape, (Shape{200, 500}));
  const Volume grey = Volume{picture.shape, picture.values()}.item(100);
  for (const std::int64_t contour : {102, 202, 302, 402})
    EXPECT_LT(grey.at({contour}), grey.at({contour + 3}) - 40);
  EXPECT_GT(grey.at({50}), grey.at({350}));
  EXPECT_NEAR(grey.at({480}), 70, 3);
  EXPECT_EQ(reported(report, "draw", "interval"), Value(20.0));
}

TEST_P(Results, TheDemoNeedsNoDataAndItsModelIsTheDocumentedOne) {
  run_shipped("eikonal_demo", {{"picture", "@a.png"}, {"output", "@t.npy"}});
  EXPECT_EQ(reported(report, "trace", "unreached_receivers"), Value(0));
  EXPECT_EQ(reported(report, "trace", "short_rays"), Value(0));
  EXPECT_EQ(load_png(folder / "a.png").shape, (Shape{1000, 1000}));
  const Volume speed = Volume::of({600, 900}, [](const Numbers& at) {
    return 1 + 0.5 * std::sin(20 * M_PI * at[0] / 600) * std::sin(20 * M_PI * at[1] / 900);
  });
  EXPECT_LT(difference(load("t.npy"), march(speed, {1.0 / 600, 1.0 / 900}, {{{300, 120}, 0}})).largest, 1e-5);
}

}  // namespace
}  // namespace kiln::test::eikonal
