// Signed distances and geodesic segmentation.
#include <cmath>

#include "lab.hpp"

namespace kiln::test::eikonal {
namespace {

using testing::HasSubstr;

EIKONAL_SUITE(Regions);

TEST_P(Regions, TheDistanceToACircleConvergesAndKeepsItsSign) {
  const auto mean_error = [&](std::int64_t size, int order) {
    const double h = 1 / static_cast<double>(size);
    const Volume exact = Volume::of({size, size}, [&](const Numbers& at) {
      return distance({at[0] * h, at[1] * h}, {0.52, 0.47}) - 0.3;
    });
    Volume level_set = exact;
    for (double& value : level_set.values) value = 5 + 40 * value * (value + 0.6);
    give("image", level_set);
    const Volume found =
        run({fmt::format("op: eikonal.distance, level: 5, spacing: {}, order: {}", h, order)});
    for (std::size_t i = 0; i < exact.values.size(); ++i)
      EXPECT_GE(found.values[i] * exact.values[i], -1e-12);
    return difference(found, exact).mean;
  };
  EXPECT_LT(mean_error(200, 1), mean_error(50, 1) / 3);
  EXPECT_LT(mean_error(200, 2), mean_error(200, 1) / 2);
  EXPECT_LT(mean_error(200, 2), 1e-3);
}

TEST_P(Regions, APlaneIsExactInEitherOrderAndInANarrowBand) {
  for (const double place : {7.0, 7.3, 15.8}) {
    Volume exact = Volume::of({40, 9}, [&](const Numbers& at) { return at[0] - place; });
    give("image", exact);
    EXPECT_LT(difference(run({"op: eikonal.distance"}), exact).largest, 1e-6);
    EXPECT_LT(difference(run({"op: eikonal.distance, order: 2"}), exact).largest, 1e-6);
    for (double& value : exact.values) value = std::abs(value) > 4.5 ? std::copysign(inf, value) : value;
    EXPECT_LT(difference(run({"op: eikonal.distance, stop: 4.5"}), exact).largest, 1e-6);
  }
}

TEST_P(Regions, ABinaryImageHasItsBoundaryBetweenNodesAndMayHaveSpeedsAndAMask) {
  const Shape shape = {6, 30};
  give("image", Volume::of(shape, [](const Numbers& at) { return at[1] < 10 ? 255 : 0; }), DType::uint8);
  give("speed", Volume::filled(shape, 4));
  give("mask", Volume::of(shape, [](const Numbers& at) { return at[1] == 2 || at[1] == 25 ? 0 : 1; }),
       DType::uint8);
  const Volume expected = Volume::of(shape, [](const Numbers& at) {
    return at[1] < 2 ? -inf : at[1] == 2 || at[1] >= 25 ? inf : (at[1] - 9.5) / 4;
  });
  EXPECT_LT(
      difference(run({"op: eikonal.distance, inputs: {image: image, speed: speed, mask: mask}"}), expected)
          .largest,
      1e-6);
}

TEST_P(Regions, TheValuesAndNotTheTypeTellAMaskFromALevelSet) {
  const Volume expected = Volume::of({3, 12}, [](const Numbers& at) { return at[1] - 4.5; });
  give("image", Volume::of(expected.shape, [](const Numbers& at) { return at[1] < 5 ? 1 : 0; }));
  EXPECT_LT(difference(run({"op: eikonal.distance"}), expected).largest, 1e-6);
  std::vector<std::int16_t> doubled;
  for (const double value : expected.values) doubled.push_back(static_cast<std::int16_t>(2 * value));
  save_npy(folder / "image.npy", HostArray::of(DType::int16, expected.shape, doubled));
  EXPECT_LT(difference(run({"op: eikonal.distance"}), expected).largest, 1e-6);
}

TEST_P(Regions, ASourceThatStartsAfterTheStopHoldsUpNoOtherLabel) {
  give("speed", Volume::filled({1, 12}, 1));
  folder.write("sources.csv", "i,j,start\n0,0,0\n0,2,100\n");
  EXPECT_THAT(run({"op: eikonal.segment, source_table: sources.csv, stop: 50"}).values, testing::Each(1));
}

TEST_P(Regions, AnImageWithoutABoundaryOrWithNanIsRefused) {
  Volume image = Volume::filled({5, 6}, 1);
  give("image", image);
  EXPECT_THAT(error_of([&] { run({"op: eikonal.distance"}); }), HasSubstr("no boundary"));
  image.at({3, 4}) = NAN;
  give("image", image);
  EXPECT_THAT(error_of([&] { run({"op: eikonal.distance"}); }), HasSubstr("index [3, 4] is NaN"));
}

TEST_P(Regions, EachNodeTakesTheLabelThatArrivesFirst) {
  Volume speed = Volume::random({60, 75}, 1, 0.3, 2, 0.3);
  Volume seeds = Volume::filled(speed.shape, 0);
  std::map<int, std::map<Shape, double>> sources;
  std::string table = "i,j,label\n";
  // More labels than are solved at once, some with two seeds.
  for (std::int64_t i = 0; i < 80; ++i) {
    const Shape node = {i * 37 % 60, i * 53 % 75};
    const auto label = static_cast<int>(3 + 3 * (i % 70));
    speed.at(node) = 1;
    seeds.at(node) = label;
    sources[label][node] = 0;
    table += fmt::format("{},{},{}\n", node[0], node[1], label);
  }
  Volume earliest = Volume::filled(speed.shape, inf);
  std::map<int, Volume> fields = {{0, earliest}};
  for (const auto& [label, nodes] : sources) {
    const Volume& field = fields[label] = march(speed, {1, 1}, nodes);
    for (std::size_t i = 0; i < field.values.size(); ++i)
      earliest.values[i] = std::min(earliest.values[i], field.values[i]);
  }
  give("speed", speed);
  give("seeds", seeds, DType::uint8);
  folder.write("seeds.csv", table);
  for (const auto& [variable, file] : {std::pair{"seeds", "@seeds.npy"}, {"source_table", "@seeds.csv"}}) {
    run_shipped(
        "eikonal_segment",
        {{"speed", "@speed.npy"}, {variable, file}, {"output", "@labels.npy"}, {"times", "@times.npy"}});
    EXPECT_EQ(reported(report, "segment", "labels"), Value(70));
    EXPECT_LT(difference(load("times.npy"), earliest).largest, 1e-6);
    Volume of_label = load("labels.npy");
    for (std::size_t i = 0; i < of_label.values.size(); ++i) {
      EXPECT_EQ(of_label.values[i] == 0, earliest.values[i] == inf);
      of_label.values[i] = fields.at(static_cast<int>(of_label.values[i])).values[i];
    }
    EXPECT_LT(difference(of_label, earliest).largest, 1e-6);
  }
}

TEST_P(Regions, TheBorderBetweenTwoPointsIsTheirBisector) {
  give("speed", Volume::filled({150, 150}, 1));
  const Volume labels = run({"op: eikonal.segment, source: [[70, 60], [80, 85]], order: 2"});
  Volume::of(labels.shape, [&](const Numbers& at) {
    const double lead = distance(at, {80, 85}) - distance(at, {70, 60});
    EXPECT_TRUE(std::abs(lead) < 0.3 || labels.at({at.begin(), at.end()}) == (lead > 0 ? 1 : 2)) << list(at);
    return 0;
  });
}

TEST_P(Regions, FractionalLabelsAreRefused) {
  give("speed", Volume::filled({4, 5}, 1));
  give("seeds", Volume::of({4, 5}, [](const Numbers& at) { return at[0] == 2 && at[1] == 3 ? 0.5 : 0; }));
  EXPECT_THAT(error_of([&] { run({"op: eikonal.segment, inputs: {speed: speed, seeds: seeds}"}); }),
              HasSubstr("0.5 at index [2, 3]"));
}

}  // namespace
}  // namespace kiln::test::eikonal
