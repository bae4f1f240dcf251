#include <algorithm>
#include <array>

#include "steps.hpp"

namespace kiln::test::imaging::measuring {
namespace {

KILN_ON_EVERY_DEVICE(Label);

// Floods each component from its first element.
std::vector<double> flooded(const std::vector<std::uint8_t>& image, Shape shape, int connectivity,
                            bool by_value) {
  shape.insert(shape.begin(), 3 - shape.size(), 1);
  const std::int64_t rows = shape[1];
  const std::int64_t columns = shape[2];
  std::vector<std::array<int, 3>> steps;
  for (int i = 0; i < 27; ++i) {
    const std::array step = {i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1};
    if (3 - std::ranges::count(step, 0) <= connectivity) steps.push_back(step);
  }
  std::vector<double> labels(image.size());
  int count = 0;
  for (std::int64_t first = 0; first < std::ssize(image); ++first) {
    if (image[first] == 0 || labels[first] != 0) continue;
    labels[first] = ++count;
    for (std::vector open = {first}; !open.empty();) {
      const std::int64_t at = open.back();
      open.pop_back();
      for (const auto& [dz, dy, dx] : steps) {
        const std::int64_t z = at / columns / rows + dz;
        const std::int64_t y = at / columns % rows + dy;
        const std::int64_t x = at % columns + dx;
        if (z < 0 || z >= shape[0] || y < 0 || y >= rows || x < 0 || x >= columns) continue;
        const std::int64_t next = (z * rows + y) * columns + x;
        if (image[next] == 0 || labels[next] != 0 || (by_value && image[next] != image[at])) continue;
        labels[next] = count;
        open.push_back(next);
      }
    }
  }
  return labels;
}

std::string label_steps(const TempFolder& folder, const std::vector<std::uint8_t>& image, const Shape& shape,
                        const std::string& params) {
  return given(folder, "image", DType::uint8, shape, image) +
         fmt::format("- {{op: image.label, {}}}\n", params) + kept("label", "labels");
}

void expect_flooded(const TempFolder& folder, const std::string& device,
                    const std::vector<std::uint8_t>& image, const Shape& shape, int connectivity,
                    bool by_value) {
  const std::vector<double> expected = flooded(image, shape, connectivity, by_value);
  const std::string params = fmt::format("connectivity: {}, by_value: {}", connectivity, by_value);
  const std::string steps = label_steps(folder, image, shape, params);
  for (const std::int64_t slab_items : {shape[0], shape[0] / 6 + 1}) {
    SCOPED_TRACE(fmt::format("{}, {}, slabs of {}", ArraySpec::of(DType::uint8, shape).to_string(), params,
                             slab_items));
    const Report report = run_steps(folder, steps, {.device = device, .slab_items = slab_items});
    EXPECT_TRUE(values_in(folder, "labels") == expected);
    EXPECT_EQ(number(report, "label", "count"), std::ranges::max(expected));
  }
}

// They cross the borders of words and of tiles along each axis.
const std::vector<Shape> label_shapes = {{11, 10, 133}, {70, 160},  {5, 1, 64},
                                         {40, 35, 1},   {1, 9, 33}, {300}};

TEST_P(Label, NumbersComponentsByTheirFirstElements) {
  unsigned seed = 0;
  for (const Shape& shape : label_shapes) {
    for (int connectivity = 1; connectivity <= 3; ++connectivity) {
      // Components are most tangled where they begin to span the image.
      const double share = (shape == label_shapes[0] ? 0.32 : 0.6) / connectivity;
      expect_flooded(folder, GetParam(), speckles(element_count(shape), share, ++seed), shape, connectivity,
                     false);
    }
  }
  for (const double share : {0.0, 0.6, 1.0})
    expect_flooded(folder, GetParam(), speckles(14630, share, ++seed), label_shapes[0], 1, false);
}

TEST_P(Label, CanKeepDifferentValuesApart) {
  std::mt19937 random(1);
  for (int connectivity = 1; connectivity <= 3; ++connectivity) {
    for (const Shape& shape : {label_shapes[0], label_shapes[1]}) {
      std::vector<std::uint8_t> image(element_count(shape));
      for (std::uint8_t& value : image) value = random() % (3UL * connectivity);
      expect_flooded(folder, GetParam(), image, shape, connectivity, true);
    }
  }
}

TEST_P(Label, IsTheSameWhenWarpsPoolTheirWork) {
  if (!has_barriers(GetParam())) GTEST_SKIP() << "this build has no barriers on the CPU";
  const Shape& shape = label_shapes[0];
  for (const int connectivity : {1, 3}) {
    const std::vector<std::uint8_t> image = speckles(element_count(shape), 0.33 / connectivity, 4);
    const std::string step = fmt::format(
        "- {{op: image.label_parts, connectivity: {}, macros: {{join_tiles.BLOCK: 128, join_tiles.LANES: "
        "32, "
        "join_borders.LANES: 32}}}}\n",
        connectivity);
    run_steps(folder,
              given(folder, "image", DType::uint8, shape, image) + step + kept("label_parts", "parts"),
              {.device = GetParam()});
    EXPECT_TRUE(values_in(folder, "parts") == flooded(image, shape, connectivity, false)) << connectivity;
  }
}

TEST_P(Label, CountsOnThroughManySections) {
  const Shape shape = {70000, 2};
  expect_flooded(folder, GetParam(), speckles(element_count(shape), 0.1, 2), shape, 1, false);
}

TEST_P(Label, IsTheSameHoweverItIsDealt) {
  const Shape shape = {7, 12, 40};
  const std::vector<std::uint8_t> image = speckles(element_count(shape), 0.33, 3);
  run_however_dealt(folder, label_steps(folder, image, shape, "connectivity: 1"),
                    {.device = GetParam(), .slab_items = 1, .force_copies = true});
  EXPECT_EQ(values_in(folder, "labels"), flooded(image, shape, 1, false));
}

TEST_P(Label, SaysWhenTheRoomForMergesRunsOut) {
  const std::vector<std::uint8_t> comb = {1, 0, 1, 0, 1, 1, 1, 1, 1, 1};
  const auto run_with = [&](const std::string& params) {
    return run_steps(folder, label_steps(folder, comb, {2, 5}, params),
                     {.device = GetParam(), .slab_items = 1});
  };
  EXPECT_EQ(number(run_with("max_merges: 2"), "label", "count"), 1);
  EXPECT_THAT(error_of([&] { run_with("max_merges: 1"); }), testing::HasSubstr("raise 'max_merges'"));
}

}  // namespace
}  // namespace kiln::test::imaging::measuring
