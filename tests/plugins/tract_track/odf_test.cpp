#include <algorithm>
#include <cmath>
#include <numeric>

#include "tracking.hpp"

namespace kiln::test {
namespace {

class OnAnOdf : public Tracking {
 protected:
  /// Two lobes with ripples that dip below zero. The larger turns with y, unless the field is uniform.
  Image save_coefficients(bool is_uniform) {
    Image image{scan.image.space, {}};
    const Numbers second = harmonics(4, {0, 0.6, 0.8});
    for (std::int64_t voxel = 0; voxel < image.space.voxels(); ++voxel) {
      const double angle =
          is_uniform ? 0.3 : 0.2 * static_cast<double>(voxel / image.space.shape[2] % image.space.shape[1]);
      const Numbers first = harmonics(4, {std::cos(angle), std::sin(angle), 0});
      for (std::size_t k = 0; k < first.size(); ++k)
        image.values.push_back(static_cast<float>(first[k] + 0.7 * second[k]));
    }
    save_image(folder / "odf.nii", image.space, image.values);
    return image;
  }

  Report follow(const std::string& keys, const RunSettings& settings = {}) const {
    return track("tract.track", "inputs: {coefficients: odf, stop_map: stop}, seed_table: seeds.txt, " + keys,
                 "- {id: odf, op: io.read, path: odf.nii}\n", settings);
  }

  /// The vertex that a step between two points follows.
  [[nodiscard]] int vertex_between(const std::array<float, 3>& from, const std::array<float, 3>& to) const {
    const Space& space = scan.image.space;
    Position step{};
    for (int axis = 0; axis < 3; ++axis)
      step[axis] = (space.to_voxel(to)[axis] - space.to_voxel(from)[axis]) *
                   std::sqrt(dot(space.axes[axis], space.axes[axis]));
    const auto closeness = [&](const Position& vertex) { return std::abs(dot(vertex, step)); };
    return static_cast<int>(std::ranges::max_element(sphere.vertices, {}, closeness) -
                            sphere.vertices.begin());
  }
};
INSTANTIATE_TEST_SUITE_P(On, OnAnOdf, testing::ValuesIn(devices()),
                         [](const auto& one) { return one.param; });

TEST_P(OnAnOdf, DeterministicTrackingGivesTheReferenceStreamlines) {
  const Image coefficients = save_coefficients(false);
  const Line seeds = random_points(scan.image.space, 53, 9);
  save_seeds(seeds);
  const Options options{.step_mm = 1.25, .max_angle = 35, .pmf_threshold = 0.1, .max_steps = 20};
  const Tracked expected = track_by_maximum(coefficients, sphere, stop_map, seeds, options);
  for (const Variant& variant : variants(false)) {
    follow(fmt::format("{}, method: deterministic, macros: {}", keys_of(options), variant.macros));
    EXPECT_EQ(result().size(), expected.streamlines.size()) << variant.macros;
    EXPECT_GE(share_found(result(), expected.streamlines), variant.is_exact ? 0.97 : 0.7) << variant.macros;
  }
}

TEST_P(OnAnOdf, ProbabilisticStepsFollowTheOdfWithinTheConeWithTheSameDrawsInEveryVariant) {
  constexpr int count = 4000;
  const Numbers coefficients = save_coefficients(true).at({0, 0, 0});
  Numbers odf;
  for (const Position& vertex : sphere.vertices) {
    const Numbers basis = harmonics(4, vertex);
    odf.push_back(std::inner_product(basis.begin(), basis.end(), coefficients.begin(), 0.0));
  }
  const int peak = peaks_of(odf, sphere, {}).at(0);
  Numbers weights = odf;
  for (std::size_t i = 0; i < odf.size(); ++i) {
    const bool is_in_cone =
        std::abs(dot(sphere.vertices[i], sphere.vertices[peak])) >= std::cos(70 * M_PI / 180);
    if (!is_in_cone || odf[i] < 0.05 * odf[peak]) weights[i] = 0;
  }
  const double total = std::reduce(weights.begin(), weights.end());

  save_seeds(Line(count, {9, 11, 5}));
  Tractogram first_variants;
  for (const Variant& variant : variants(false)) {
    SCOPED_TRACE(variant.macros);
    follow("max_peaks: 1, max_steps: 1, max_angle: 70, pmf_threshold: 0.05, macros: " + variant.macros);
    const Tractogram lines = result();
    ASSERT_EQ(lines.size(), count);
    Numbers counts(odf.size());
    for (const Streamline& line : lines) ++counts[vertex_between(line.at(1), line.at(2))];
    for (std::size_t i = 0; i < odf.size(); ++i) {
      const double mean = count * weights[i] / total;
      EXPECT_NEAR(counts[i], mean, 4.5 * std::sqrt(mean)) << "vertex " << i;
    }
    if (first_variants.empty()) first_variants = lines;
    EXPECT_GT(std::inner_product(lines.begin(), lines.end(), first_variants.begin(), 0, std::plus(),
                                 std::equal_to()),
              0.95 * count);
  }
}

TEST_P(OnAnOdf, EndsWhereTheCoefficientsAreZeroOrNotFinite) {
  Image image = save_coefficients(true);
  const auto plane = static_cast<std::ptrdiff_t>(image.values.size()) / image.space.shape[0];
  std::fill(image.values.begin() + 13 * plane, image.values.end(), NAN);
  std::fill_n(image.values.begin(), 6 * plane, 0);
  save_image(folder / "odf.nii", image.space, image.values);
  save_seeds({{9, 11, 5}, {16, 11, 5}, {2, 11, 5}});
  const Report report = follow("max_peaks: 1, max_angle: 20");
  EXPECT_EQ(reported(report, "track", "seeds_without_peak").as_int(), 2);
  EXPECT_EQ(reported(report, "track", "ended_without_direction").as_int(), 2);
}

}  // namespace
}  // namespace kiln::test
