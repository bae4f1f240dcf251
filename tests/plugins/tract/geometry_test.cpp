#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <numeric>

#include "common/grid.hpp"
#include "common/harmonics.hpp"
#include "common/sphere.hpp"
#include "reference.hpp"
#include "support/fixtures.hpp"
#include "support/saved_forms.hpp"

namespace kiln::test::geometry {
namespace {

using namespace kiln::tract;
using testing::DoubleNear;
using testing::Each;
using testing::HasSubstr;
using testing::Pointwise;
using testing::SizeIs;

const Affine sheared = {{0.1, -2, 0.3, 5, 1.5, 0.2, 0, -7, 0, 0.4, 3, 11, 0, 0, 0, 1}};

TEST(Grids, AffinesComposeAndInvert) {
  EXPECT_THAT(sheared({1, 2, 3}), Pointwise(DoubleNear(1e-12), Vector{2, -5.1, 20.8}));
  EXPECT_THAT((sheared * sheared)({1, 2, 3}), Pointwise(DoubleNear(1e-12), sheared({2, -5.1, 20.8})));
  EXPECT_THAT((sheared.inverse() * sheared).rows, Pointwise(DoubleNear(1e-12), Affine().rows));
}

TEST(Grids, AreTheSameOnlyToRounding) {
  const Grid grid{{100, 90, 80}, sheared};
  Grid other = grid;
  for (double& entry : other.to_world.rows) entry = static_cast<float>(entry);
  EXPECT_TRUE(same_grid(grid, other));
  other.to_world.rows[0] += 1e-3;
  EXPECT_FALSE(same_grid(grid, other));
  EXPECT_FALSE(same_grid(grid, {{100, 90, 81}, sheared}));
}

TEST(Grids, NeedAUsableAffine) {
  ArraySpec spec = ArraySpec::of(DType::uint8, {2, 3, 4, 2});
  EXPECT_THAT(error_of([&] { grid_of(spec, "the seeds"); }), HasSubstr("the seeds has no affine"));
  spec.affine = {{1, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};
  EXPECT_THAT(error_of([&] { grid_of(spec, "the seeds"); }), HasSubstr("cannot be inverted"));
  spec.affine = sheared.rows;
  EXPECT_EQ(grid_of(spec, "the seeds").voxels(), 24);
  EXPECT_THAT(error_of([&] { grid_of_volume(spec, "the seeds"); }), HasSubstr("one value in each voxel"));
}

Gradients shell_of(const std::vector<Vector>& directions, std::vector<double> b_values = {}) {
  b_values.resize(directions.size(), 1000);
  return gradients_of(GradientTable{b_values, directions});
}

TEST(Harmonics, FollowTheirDefinition) {
  std::vector<Vector> directions = spiral_directions(20);
  directions.insert(directions.end(), {{0, 0, 1}, {0, 0, -1}, {-0.6, 0, -0.8}});
  const Matrix basis = harmonics_at(12, directions);
  diffusion::Numbers expected;
  for (const Vector& direction : directions) {
    std::ranges::copy(diffusion::harmonics(12, direction), std::back_inserter(expected));
  }
  EXPECT_THAT(basis.values, Pointwise(DoubleNear(1e-11), expected));
  EXPECT_EQ(order_of(basis.columns), 12);
  EXPECT_THAT(error_of([] { order_of(16); }), HasSubstr("16 is not a count"));
}

TEST(Harmonics, FitWhatTheyCanHold) {
  const std::vector<Vector> directions = spiral_directions(33);
  const Matrix basis = harmonics_at(6, directions);
  const ShellModel model = shell_model(shell_of(directions), 6, 0);
  EXPECT_THAT((basis * (model.inverse * basis)).values, Pointwise(DoubleNear(1e-10), basis.values));
  const Matrix hat = model.orthonormal * model.orthonormal.transposed();
  EXPECT_THAT(hat.values, Pointwise(DoubleNear(1e-10), (basis * model.inverse).values));
  EXPECT_NEAR(std::reduce(model.leverage.begin(), model.leverage.end()), 28, 1e-10);
}

TEST(Harmonics, RefuseDirectionsThatCannotCarryThem) {
  const auto refusal = [](const Gradients& gradients, int order) {
    return error_of([&] { shell_model(gradients, order, 0.006); });
  };
  EXPECT_THAT(refusal(shell_of(spiral_directions(40)), 3), HasSubstr("must be even"));
  EXPECT_THAT(refusal(shell_of(spiral_directions(28)), 6), HasSubstr("has 28; set `sh_order` to 4"));
  EXPECT_THAT(refusal(shell_of(spiral_directions(40), {2000, 2010}), 4),
              HasSubstr("b = 1000 (38 volumes), b = 2005 (2 volumes)"));

  std::vector<Vector> twice = spiral_directions(20);
  for (const Vector& direction : spiral_directions(20)) twice.push_back(scaled(direction, -1));
  EXPECT_THAT(refusal(shell_of(twice), 6), HasSubstr("determine 20 of the 28"));
  EXPECT_EQ(highest_order(shell_of(twice), 8), 4);
}

TEST(Shells, AllowForAScannersJitter) {
  const auto count = [](const std::vector<double>& b_values) {
    return shells_of(shell_of(std::vector<Vector>(b_values.size()), b_values)).size();
  };
  EXPECT_EQ(count({5, 950, 1000, 1050}), 1);
  EXPECT_EQ(count({2950, 3050}), 1);
  EXPECT_EQ(count({200, 300, 1000, 1200}), 4);
  EXPECT_GT(count({500, 550, 600, 650, 700, 750}), 1);
}

/// In degrees.
std::vector<double> edge_lengths(const Sphere& sphere) {
  std::vector<double> lengths;
  for (std::size_t i = 0; i < sphere.vertices.size(); ++i) {
    for (const int j : sphere.neighbours[i]) {
      EXPECT_EQ(std::ranges::count(sphere.neighbours[j], static_cast<int>(i)), 1);
      lengths.push_back(std::acos(std::abs(dot(sphere.vertices[i], sphere.vertices[j]))) * 180 /
                        std::numbers::pi);
    }
  }
  return lengths;
}

TEST(Spheres, AreEvenTriangulations) {
  // Euler's formula, for half of a sphere's triangles.
  for (const int count : {6, 37, 100})
    EXPECT_THAT(edge_lengths(make_sphere(count)), SizeIs(2 * (3 * count - 3)));
  const Sphere sphere = make_sphere(362);
  EXPECT_THAT(edge_lengths(sphere), testing::AllOf(SizeIs(2 * 1083), Each(DoubleNear(9, 2))));
  for (const Vector& vertex : sphere.vertices) EXPECT_NEAR(length(vertex), 1, 1e-12);
}

std::string listed(const std::vector<Vector>& vertices, double sign) {
  std::string text;
  for (const auto& [x, y, z] : vertices) text += fmt::format("{} {} {}\n", sign * x, sign * y, sign * z);
  return text;
}

TEST(Spheres, AreFoldedWhenRead) {
  const TempFolder folder;
  const Sphere half = make_sphere(50);
  const Sphere read =
      read_sphere(folder.write("full.txt", listed(half.vertices, 1) + listed(half.vertices, -1)));
  EXPECT_EQ(read.neighbours, half.neighbours);
}

TEST(Spheres, MayHaveVerticesOnOneCircle) {
  std::vector<Vector> lattice = {{0, 0, 1}};
  for (int i = 0; i < 24; ++i) {
    const int ring = i / 8;
    const double theta = (ring + 1) * std::numbers::pi / 7;
    const double phi = i * std::numbers::pi / 4;
    lattice.push_back({std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), std::cos(theta)});
  }
  const TempFolder folder;
  const Sphere sphere = read_sphere(folder.write("lattice.txt", listed(lattice, 1)));
  EXPECT_THAT(sphere.neighbours[0], SizeIs(8));
  EXPECT_THAT(std::vector(sphere.neighbours.begin() + 1, sphere.neighbours.end()), Each(SizeIs(4)));
}

TEST(Spheres, GetDipysEdgesFromTheirHull) {
  const auto path = test_data("tract/sphere362.json");
  if (!path) GTEST_SKIP() << "no test data";
  const TempFolder folder;
  const Sphere dipy = read_sphere(*path);
  EXPECT_THAT(edge_lengths(dipy), SizeIs(2 * 1083));
  EXPECT_EQ(read_sphere(folder.write("bare.txt", listed(dipy.vertices, 1))).neighbours, dipy.neighbours);
}

TEST(Spheres, AreReadHoweverTheyWereSaved) {
  const auto expect_six = [](const std::filesystem::path& path) {
    EXPECT_THAT(read_sphere(path).vertices,
                testing::AllOf(SizeIs(6), testing::Contains(normalized({0.6, 0.8, 0}))));
  };
  for_each_saved_form("x\ty\tz\n1\t0\t0\n0\t1\t0\n0\t0\t1\n0.6\t0.8\t0\n0\t0.6\t0.8\n0.8\t0\t0.6\n", {},
                      expect_six);
  const TempFolder folder;
  const std::string json =
      R"({"vertices": [[1,0,0], [0,1,0], [0,0,1], [0.6,0.8,0], [0,0.6,0.8], [0.8,0,0.6]]})";
  expect_six(folder.write("sphere.txt", saved::gzipped("\ufeff\r\n" + json)));
}

TEST(Spheres, NameWhatIsWrongWithAFile) {
  const TempFolder folder;
  const std::string six =
      R"({"vertices": [[1,0,0], [0,1,0], [0,0,1], [0.6,0.8,0], [0,0.6,0.8], [0.8,0,0.6]], )";
  for (const auto& [name, text, cause] : std::vector<std::array<std::string, 3>>{
           {"a.json", six + R"("edges": [[0, 6]]})", "does not join two of the vertices"},
           {"b.json", six + R"("edges": [[0, 1]]})", "from vertex 0 to vertex 2"},
           {"g.json", six + R"("edges": [[0, 1], [1, 2], [3, 4], [4, 5]]})", "from vertex 0 to vertex 3"},
           {"c.json", "{1, 2", "is not a sphere"},
           {"d.txt", "1 0 0\n0 2 0\n", "vertex 1 has length 2"},
           {"e.txt", "1 0 0\n-1 0 0\n", "fewer than 6"},
           {"f.txt", "1 0\n0 1\n", "2 rows of 2"}}) {
    const auto path = folder.write(name, text);
    EXPECT_THAT(error_of([&] { read_sphere(path); }), testing::AllOf(HasSubstr(name), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace kiln::test::geometry
