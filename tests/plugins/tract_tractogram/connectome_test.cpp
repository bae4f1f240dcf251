#include <fmt/core.h>

#include <numeric>
#include <sstream>

#include "tractograms.hpp"

namespace kiln::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

KILN_ON_EVERY_DEVICE(Connectome);

using LabelPairs = std::map<std::pair<int, int>, double>;

/// The entries that are not zero, by the labels of their row and column.
LabelPairs load_matrix(const std::filesystem::path& path, char separator) {
  std::vector<std::vector<std::string>> rows;
  std::istringstream text(bytes_of(path));
  for (std::string line; std::getline(text, line);) {
    std::istringstream cells(line);
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, separator);) rows.back().push_back(cell);
  }
  LabelPairs matrix;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    for (std::size_t j = 1; j < rows.size(); ++j) {
      const double value = std::stod(rows[i].at(j));
      if (value != 0) matrix[{std::stoi(rows[i][0]), std::stoi(rows[0].at(j))}] = value;
    }
  }
  return matrix;
}

/// Blocks of sparse labels, with gaps between them.
std::vector<float> parcels(const Space& space) {
  constexpr std::array<float, 7> labels = {2035, 0, 17, 1002, 0, 12175, 41};
  std::vector<float> values;
  values.reserve(space.voxels());
  for (std::int64_t voxel = 0; voxel < space.voxels(); ++voxel) {
    values.push_back(
        labels[(voxel % space.shape[2] / 6 + voxel / space.shape[2] / space.shape[1] / 5 * 3) % 7]);
  }
  return values;
}

int label_near(const std::array<float, 3>& point, const Space& space, const std::vector<float>& labels,
               double radius) {
  const std::int64_t own = space.voxel_of(point);
  float found = own < 0 ? 0 : labels[own];
  if (found != 0 || radius == 0) return static_cast<int>(found);
  for (std::int64_t voxel = 0; voxel < space.voxels(); ++voxel) {
    if (labels[voxel] == 0) continue;
    const auto [x, y, z] = space.center_of(voxel);
    const double distance = std::hypot(x - point[0], y - point[1], z - point[2]);
    if (distance > radius) continue;
    radius = distance;
    found = labels[voxel];
  }
  return static_cast<int>(found);
}

TEST_P(Connectome, MatchesASearchOfEveryVoxel) {
  const Tractogram tractogram = random_tractogram(211, 50, 14);
  const Space space = other_space();
  std::vector<float> labels = parcels(space);
  save_image(folder / "labels.nii", space, labels);
  std::ranges::replace(labels, 41.0F, 0.0F);
  for (const double radius : {0.0, 3.5}) {
    LabelPairs counts;
    LabelPairs lengths;
    int assigned = 0;
    int loose_ends = 0;
    for (const Streamline& streamline : tractogram) {
      const int a = label_near(streamline.front(), space, labels, radius);
      const int b = label_near(streamline.back(), space, labels, radius);
      loose_ends += (a == 0 ? 1 : 0) + (b == 0 ? 1 : 0);
      if (a == 0 || b == 0) continue;
      ++assigned;
      counts[{b, a}] = ++counts[{a, b}];
      lengths[{b, a}] = lengths[{a, b}] += length_in_mm(streamline);
    }
    ASSERT_GT(counts.size(), 10);
    for (const std::string& macros : lane_variants(GetParam())) {
      for (const int items : {0, 5}) {
        SCOPED_TRACE(fmt::format("{} in slabs of {}, within {} mm", macros, items, radius));
        const Report report =
            run_on(folder, tractogram,
                   fmt::format("- {{op: tract.connectome, inputs: {{labels: labels}}, path: counts.csv, "
                               "lengths_path: lengths.tsv, ignore_labels: [41], radius: {}, macros: {}}}",
                               radius, macros),
                   {.device = GetParam(), .slab_items = items}, {"labels"}, scan_space());
        EXPECT_EQ(load_matrix(folder / "counts.csv", ','), counts);
        LabelPairs means = load_matrix(folder / "lengths.tsv", '\t');
        for (const auto& [edge, total] : lengths) EXPECT_NEAR(means[edge], total / counts[edge], 1e-4);
        EXPECT_EQ(means.size(), lengths.size());
        EXPECT_EQ(reported(report, "connectome", "labels"), Value(4));
        EXPECT_EQ(reported(report, "connectome", "assigned"), Value(assigned));
        EXPECT_EQ(reported(report, "connectome", "unassigned"), Value(211 - assigned));
        EXPECT_EQ(reported(report, "connectome", "unassigned_ends"), Value(loose_ends));
      }
    }
  }
}

constexpr const char* connecting = "- {op: tract.connectome, inputs: {labels: labels}, path: counts.csv}";

TEST_P(Connectome, WritesEveryLabelInOrderAndWarnsIfNothingConnects) {
  const Space line{{3, 1, 1}, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
  save_image(folder / "labels.nii", line, {1002, 4.9999F, 30});
  run_on(folder, {{{-1, 0, 0}, {9, 9, 9}, {0, 0, 0}}, {{0, 0, 0}}}, connecting, {GetParam()}, {"labels"});
  EXPECT_EQ(bytes_of(folder / "counts.csv"), "label,5,30,1002\n5,1,0,1\n30,0,0,0\n1002,1,0,0\n");
  EXPECT_THAT(run_on(folder, {{{0, 0, 0}, {9, 9, 9}}}, connecting, {GetParam()}, {"labels"}).warnings,
              Contains(HasSubstr("no streamline has a label at both ends")));
}

TEST_P(Connectome, RefusesImagesThatAreNotLabels) {
  const auto error = [&](const std::vector<float>& values) {
    save_image(folder / "labels.nii", {{std::ssize(values), 1, 1}, scan_space().axes}, values);
    return error_of([&] { run_on(folder, {}, connecting, {GetParam()}, {"labels"}); });
  };
  EXPECT_THAT(error({1, 2.5}), HasSubstr("holds 2.5, but labels are whole numbers"));
  EXPECT_THAT(error({1, -3}), HasSubstr("holds -3"));
  EXPECT_THAT(error({0, NAN}), HasSubstr("no label"));
  std::vector<float> many(10'001);
  std::iota(many.begin(), many.end(), 1.0F);
  EXPECT_THAT(error(many), HasSubstr("more than 10000 labels"));
}

}  // namespace
}  // namespace kiln::test
