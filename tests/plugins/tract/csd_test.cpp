#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/sphere.hpp"
#include "kernels/maps/voxels.cuh"
#include "scans.hpp"

namespace kiln::test::diffusion::csd {
namespace {

KILN_ON_EVERY_DEVICE(Deconvolution);

constexpr std::string_view true_response = "response: [1.7e-3, 0.3e-3, 1000]";

Report deconvolve_scan(const TempFolder& folder, const std::string& device, const std::string& params) {
  return run_steps(folder,
                   fmt::format("{}- {{id: csd, op: tract.csd, {}}}\n{}", read_step, params,
                               write_steps("csd", {"coefficients"})),
                   {.device = device, .slab_items = 2});
}

struct Variant {
  int order;
  std::string macros;
};

std::vector<Variant> variants(const std::string& device) {
  std::vector<Variant> all = {{8, "{}"}};
  if (has_barriers(device)) all.push_back({4, "{LANES: 8, TEAMS: 8}"});
  if (device != "cpu")
    all.insert(all.end(), {{8, "{LANES: 32, TEAMS: 2}"}, {6, "{LANES: 1, TEAMS: 8}"}, {2, "{}"}, {10, "{}"}});
  return all;
}

TEST_P(Deconvolution, MatchesTheReference) {
  const Scan scan = crossing_scan({5, 3, 3}, random_protocol(90, 3000, 40));
  scan.save(folder);
  const std::vector<Direction> constraints = tract::even_directions(::tract::constraint_count);
  for (const auto& [order, macros] : variants(GetParam())) {
    deconvolve_scan(folder, GetParam(),
                    fmt::format("{}, sh_order: {}, macros: {}", true_response, order, macros));
    const Numbers coefficients = load_values(folder / "coefficients.nii");
    Numbers errors;
    for (std::int64_t voxel = 0; voxel < scan.voxels(); ++voxel) {
      const Numbers expected = deconvolve(scan.protocol, scan.signal(voxel), order, 1000, constraints);
      errors.push_back(relative_l2(row_at(coefficients, voxel, expected.size()), expected));
    }
    // An amplitude within rounding of the threshold may fall on its other side, in a rare voxel.
    EXPECT_THAT(errors, testing::Each(testing::Lt(0.02))) << macros;
    EXPECT_LE(std::ranges::count_if(errors, [](double error) { return error > 1e-4; }), 1) << macros;
  }
}

TEST_P(Deconvolution, PartsACrossingWithFewerDirectionsThanCoefficients) {
  Scan scan{{1, 1, 1}, {{0}, {{0, 0, 0}}}, {}};
  for (const Direction& direction : tract::even_directions(30)) {
    scan.protocol.b_values.push_back(3000);
    scan.protocol.directions.push_back(direction);
  }
  const auto in_plane = [](double degrees) {
    return Direction{0.6 * std::cos(degrees * M_PI / 180), std::sin(degrees * M_PI / 180),
                     0.8 * std::cos(degrees * M_PI / 180)};
  };
  const Numbers first = bundle_signal(scan.protocol, in_plane(10));
  const Numbers second = bundle_signal(scan.protocol, in_plane(70));
  for (std::size_t i = 0; i < first.size(); ++i)
    scan.samples.push_back(static_cast<float>(500 * (first[i] + second[i])));
  scan.save(folder);
  deconvolve_scan(folder, GetParam(), fmt::format("{}, sh_order: 8", true_response));

  const Numbers fibres = load_values(folder / "coefficients.nii");
  EXPECT_NEAR(fibres[0] * std::sqrt(4 * M_PI), 1, 0.03);
  const auto at = [&](int degrees) { return amplitude(fibres, 8, in_plane(degrees)); };
  Numbers peaks;
  for (int degrees = 0; degrees < 180; ++degrees) {
    if (at(degrees) > std::max({at(degrees - 1), at(degrees + 1), 0.2})) peaks.push_back(degrees);
  }
  EXPECT_THAT(peaks, testing::Pointwise(testing::DoubleNear(3), {10, 70}));
}

TEST_P(Deconvolution, FindsTheResponseAmongCrossingsAndAir) {
  Scan scan = crossing_scan({10, 10, 6}, random_protocol(64, 1000));
  const std::vector<float> air = noise(std::ssize(scan.samples), 5);
  for (std::size_t i = 0; i < air.size() / 2; ++i) scan.samples[i] = std::abs(20 * air[i]);
  for (std::size_t voxel = 550; voxel < 600; ++voxel) {
    const Numbers signal = bundle_signal(scan.protocol, {air[voxel], air[2 * voxel], 1}, 1.9e-3, 0.2e-3);
    for (std::size_t i = 0; i < 65; ++i) scan.samples[65 * voxel + i] = static_cast<float>(800 * signal[i]);
  }
  scan.save(folder);
  const Value response = reported(deconvolve_scan(folder, GetParam(), ""), "csd", "response");
  EXPECT_NEAR(response.as_list()[0].as_number(), 1.9e-3, 1e-6);
  EXPECT_NEAR(response.as_list()[1].as_number(), 0.2e-3, 1e-6);
  EXPECT_NEAR(response.as_list()[2].as_number(), 800, 0.1);

  const Numbers estimated = load_values(folder / "coefficients.nii");
  deconvolve_scan(folder, GetParam(), "response: " + response.to_string());
  EXPECT_LT(relative_l2(load_values(folder / "coefficients.nii"), estimated), 1e-6);

  std::ranges::fill(scan.samples, 0);
  scan.save(folder);
  EXPECT_THAT(error_of([&] { deconvolve_scan(folder, GetParam(), ""); }),
              testing::HasSubstr("set `response`"));
}

}  // namespace
}  // namespace kiln::test::diffusion::csd
