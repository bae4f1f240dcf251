#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "reference.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {
namespace {

KILN_ON_EVERY_DEVICE(Phantom);

/// The first output of a phantom operation.
std::vector<double> render(const TempFolder& folder, const std::string& op, const std::string& keys,
                           const RunSettings& settings) {
  run_steps(folder, fmt::format("- {{op: tomo.{}, {}}}\n- {{op: io.write, path: out.npy}}", op, keys),
            settings);
  return load_npy(folder / "out.npy").values();
}

TEST_P(Phantom, ADiscProjectsToItsChordsWithEveryMacroValue) {
  constexpr int columns = 531;
  std::vector<double> expected(std::size_t{6} * columns);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    expected[i] = 0.02 * std::sqrt(std::max(0.0, 200 * 200 - std::pow(i % columns - 270.25, 2)));
  }
  for (const char* macros : {"BLOCK: 1, COLUMNS: 32", "BLOCK: 64, COLUMNS: 4", "BLOCK: 128, COLUMNS: 8"}) {
    const std::string keys = fmt::format(
        "kind: disk, columns: 531, rows: 2, projections: 3, center: 270.25, radius: 200, value: 0.01, "
        "macros: "
        "{{{}}}",
        macros);
    EXPECT_LT(relative_l2(render(folder, "phantom_sinogram", keys, {GetParam()}), expected), 1e-7) << macros;
  }
}

TEST_P(Phantom, TheSinogramIsTheProjectionOfTheVolume) {
  constexpr int size = 301;
  constexpr int rows = 3;
  constexpr int angles = 7;
  const std::string keys = "columns: 301, rows: 3, center: 155.5";
  const RunSettings settings{.device = GetParam(), .slab_items = 2};
  const auto volume = render(folder, "phantom_volume", keys, settings);
  const auto sinogram =
      render(folder, "phantom_sinogram", keys + ", projections: 7, rotation: 360", settings);

  std::vector<double> projected(sinogram.size());
  for (int a = 0; a < angles; ++a) {
    const double cosine = std::cos(2 * std::numbers::pi * a / angles);
    const double sine = std::sin(2 * std::numbers::pi * a / angles);
    for (int i = 0; i < rows * size * size; ++i) {
      if (volume[i] == 0) continue;
      const int row = i / size % size;
      const double s = 155.5 + (i % size - 150) * cosine - (row - 150) * sine;
      const int bin = (a * rows + i / (size * size)) * size + static_cast<int>(s);
      projected[bin] += volume[i] * (1 - (s - std::floor(s)));
      projected[bin + 1] += volume[i] * (s - std::floor(s));
    }
  }
  // Voxels miss the curved edges by this much.
  EXPECT_LT(relative_l2(projected, sinogram), 0.02);
}

TEST_P(Phantom, TheCorrectedScanIsTheSinogramWithPhotonNoise) {
  const std::string keys = "columns: 75, rows: 5, projections: 31, center: 40";
  const auto exact = render(folder, "phantom_sinogram", keys, {GetParam()});
  const auto corrected = [&](const std::string& detector) {
    run_steps(folder,
              fmt::format(R"(
- {{id: scan, op: tomo.phantom, {}, {}}}
- {{op: tomo.flat_field, inputs: {{flats: scan.flats, darks: scan.darks}}}}
- {{op: io.write, path: out.npy}})",
                          keys, detector),
              {GetParam()});
    return load_npy(folder / "out.npy").values();
  };
  EXPECT_LT(relative_l2(corrected("noise: false"), exact), 1e-4);

  const auto noisy = corrected("photons: 10000, unevenness: 0, frames: 200");
  double chi_squared = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    chi_squared += std::pow(noisy[i] - exact[i], 2) * 10000 * std::exp(-exact[i]) / exact.size();
  }
  EXPECT_NEAR(chi_squared, 1, 0.05);
}

TEST_P(Phantom, TheScanDependsOnTheSeedAndNotOnTheSlabs) {
  const std::string keys = "columns: 33, rows: 5, projections: 9";
  const auto whole = render(folder, "phantom", keys, {GetParam()});
  EXPECT_EQ(render(folder, "phantom", keys, {.device = GetParam(), .slab_items = 2}), whole);
  EXPECT_NE(render(folder, "phantom", keys + ", random_seed: 1", {GetParam()}), whole);
}

}  // namespace
}  // namespace kiln::test
