// Streamlines and images for tests, and geometry in double precision that shares no code with the plugin.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "support/pipelines.hpp"

namespace kiln::test {

using Position = std::array<double, 3>;
using Streamline = std::vector<std::array<float, 3>>;
using Tractogram = std::vector<Streamline>;

/// A grid around the origin whose axes are at right angles.
struct Space {
  Shape shape;
  std::array<Position, 3> axes;  ///< The step from one voxel to the next.

  [[nodiscard]] std::int64_t voxels() const { return element_count(shape); }
  [[nodiscard]] Position to_world(const Position& voxel) const;
  [[nodiscard]] Position to_voxel(const std::array<float, 3>& point) const;
  [[nodiscard]] Position center_of(std::int64_t voxel) const;
  /// In C order; -1 outside.
  [[nodiscard]] std::int64_t voxel_of(const std::array<float, 3>& point) const;
  [[nodiscard]] std::array<double, 16> affine() const;
};

/// Oblique and anisotropic, in the order LAS.
Space scan_space();
/// Finer, smaller, turned another way, and in the order PLS.
Space other_space();

/// Seeded walks of 1 to `longest` points that curl, return to voxels, and leave both spaces. No point is so
/// near a voxel's face that rounding could decide its voxel.
Tractogram random_tractogram(int count, int longest, unsigned seed);

double length_in_mm(const Streamline& streamline);
/// The largest difference of a coordinate; infinite if the sizes differ.
double largest_difference(const Tractogram& a, const Tractogram& b);

std::string bytes_of(const std::filesystem::path& path);
template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string tck_bytes(const Tractogram& tractogram);
Tractogram load_tck(const std::filesystem::path& path);

/// As NIfTI, with as many volumes as `values` fills.
void save_image(const std::filesystem::path& path, const Space& space, const std::vector<float>& values);

/// Saves the streamlines, and runs `steps` after a step `load` that reads them with the grid of `space`. Each
/// of `images`, NAME.nii, is read by a step NAME.
Report run_on(const TempFolder& folder, const Tractogram& tractogram, const std::string& steps,
              const RunSettings& settings = {}, const std::vector<std::string>& images = {},
              const Space& space = scan_space());

/// Mappings for a step's `macros`: none, and then other numbers of lanes as far as the device allows.
std::vector<std::string> lane_variants(const std::string& device);

}  // namespace kiln::test
