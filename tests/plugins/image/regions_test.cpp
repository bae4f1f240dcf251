#include <algorithm>
#include <cmath>
#include <sstream>

#include "steps.hpp"

namespace kiln::test::imaging::measuring {
namespace {

KILN_ON_EVERY_DEVICE(Regions);

std::vector<std::vector<double>> rows_in(const std::string& table) {
  std::istringstream text(table);
  std::vector<std::vector<double>> rows;
  std::string line;
  for (std::getline(text, line); std::getline(text, line);) {
    std::istringstream cells(line);
    rows.emplace_back(std::istream_iterator<double>(cells), std::istream_iterator<double>());
  }
  return rows;
}

std::vector<double> measured(std::int32_t label, const std::vector<std::int64_t>& members, const Shape& shape,
                             const std::vector<float>& image) {
  const auto size = static_cast<double>(members.size());
  std::vector<double> row = {static_cast<double>(label), size, size};
  row.resize(13);
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t stride = element_count({shape.begin() + axis + 1, shape.end()});
    std::vector<double> indices(members.size());
    std::ranges::transform(members, indices.begin(),
                           [&](std::int64_t at) { return at / stride % shape[axis]; });
    row[3 + axis] = mean_and_deviation(indices).first;
    row[6 + axis] = std::ranges::min(indices);
    row[9 + axis] = std::ranges::max(indices) + 1;
    if (row[6 + axis] == 0 || row[9 + axis] == shape[axis]) row[12] = 1;
  }
  std::vector<double> values(members.size());
  std::ranges::transform(members, values.begin(), [&](std::int64_t at) { return image[at]; });
  const auto [mean, deviation] = mean_and_deviation(values);
  row.insert(row.end(), {std::ranges::min(values), std::ranges::max(values), mean, deviation, mean * size});
  return row;
}

std::string regions_steps(const TempFolder& folder, const Shape& shape,
                          const std::vector<std::int32_t>& labels, const std::vector<float>& image,
                          const std::string& params) {
  return given(folder, "image", DType::float32, shape, image) +
         given(folder, "labels", DType::int32, shape, labels) +
         fmt::format("- {{op: image.regions, inputs: {{image: image}}, {}}}\n", params);
}

TEST_P(Regions, MeasureOneHugeAndManySmallOnesAtAnySlabSize) {
  const Shape shape = {6, 31, 67};
  std::vector<float> image = noise(element_count(shape), 1);
  std::vector<std::int32_t> labels(image.size());
  std::map<std::int32_t, std::vector<std::int64_t>> members;
  std::mt19937 random(2);
  for (std::int64_t at = 0; at < std::ssize(labels); ++at) {
    const int kind = static_cast<int>(random() % 8);
    labels[at] = kind < 2 ? -kind : kind < 7 ? 5 : static_cast<int>(random() % 700) * 3'000'000 + 1;
    // Each region keeps its own precision, however large the others' values are.
    image[at] = std::ldexp(image[at], labels[at] % 199 - 100 + static_cast<int>(at / 2500) * 5);
    if (labels[at] > 0) members[labels[at]].push_back(at);
  }
  const std::string steps = regions_steps(folder, shape, labels, image, "path: table.tsv");
  EXPECT_EQ(number(run_steps(folder, steps, {.device = GetParam()}), "regions", "count"), members.size());
  const std::string table = read_file(folder / "table.tsv");
  const auto rows = rows_in(table);
  ASSERT_EQ(rows.size(), members.size());
  auto row = rows.begin();
  for (const auto& [label, own] : members) {
    const std::vector<double> expected = measured(label, own, shape, image);
    ASSERT_EQ(row->size(), expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i)
      ASSERT_NEAR(row->at(i), expected[i], 1e-13 * std::abs(expected[i])) << label << ", column " << i;
    ++row;
  }
  run_however_dealt(folder, steps, {.device = GetParam(), .slab_items = 1, .force_copies = true});
  EXPECT_TRUE(read_file(folder / "table.tsv") == table);
}

TEST_P(Regions, AreWrittenWithNamesAndWithWhatIsNotFinite) {
  const std::vector<std::int32_t> labels = {1, 1, 0, 0, 0, 7, 7, 0, 2, 2, 0, 3};
  const std::vector<float> image = {NAN, 1, NAN, 0, 0, 1, 2, 0, -INFINITY, 4, 0, 0.25};
  run_steps(folder, regions_steps(folder, {3, 4}, labels, image, "path: table.csv, spacing: [0.5, 3]"),
            {.device = GetParam()});
  EXPECT_EQ(read_file(folder / "table.csv"),
            "label,size,volume,centroid_0,centroid_1,begin_0,begin_1,end_0,end_1,touches_border,"
            "intensity_min,intensity_max,intensity_mean,intensity_std,intensity_sum\n"
            "1,2,3,0,0.5,0,0,1,2,1,NaN,NaN,NaN,NaN,NaN\n"
            "2,2,3,2,0.5,2,0,3,2,1,-Inf,4,-Inf,NaN,-Inf\n"
            "3,1,1.5,2,3,2,3,3,4,1,0.25,0.25,0.25,0,0.25\n"
            "7,2,3,1,1.5,1,1,2,3,0,1,2,1.5,0.5,3\n");
}

TEST_P(Regions, LeaveOnlyAHeaderForAnEmptyMask) {
  const std::string steps = given(folder, "mask", DType::boolean, {3}, std::vector<std::uint8_t>(3)) +
                            "- {op: image.regions, path: table.txt}\n";
  run_steps(folder, steps, {.device = GetParam()});
  EXPECT_EQ(read_file(folder / "table.txt"),
            "label\tsize\tvolume\tcentroid_0\tbegin_0\tend_0\ttouches_border\n");
}

}  // namespace
}  // namespace kiln::test::imaging::measuring
