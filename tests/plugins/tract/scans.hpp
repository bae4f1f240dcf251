// Small scans on disk, for the tests of the reader and the maps.
#pragma once

#include <array>
#include <string>

#include "reference.hpp"
#include "support/pipelines.hpp"

namespace kiln::test::diffusion {

using Placement = std::array<double, 16>;
/// FSL's directions are then the scan's own.
constexpr Placement left_handed = {-2, 0, 0, 9, 0, 2, 0, -4, 0, 0, 2, 1, 0, 0, 0, 1};

/// Reads what `Scan::save` wrote.
constexpr std::string_view read_step = "- {id: read, op: tract.read, path: dwi.nii}\n";

struct Scan {
  Shape shape;  ///< Of one volume.
  Protocol protocol;
  std::vector<float> samples;

  [[nodiscard]] std::int64_t voxels() const { return element_count(shape); }
  [[nodiscard]] Numbers signal(std::int64_t voxel) const;
  /// As dwi.nii, dwi.bval and dwi.bvec.
  void save(const TempFolder& folder, const Placement& affine = left_handed) const;
};

/// Two bundles in seeded random directions in each voxel, with a signal of 1000 and noise of 20.
Scan crossing_scan(const Shape& shape, const Protocol& protocol);

void save_image(const std::filesystem::path& path, const HostArray& array, const Placement& affine);
/// Any array that `io.read` takes, widened.
Numbers load_values(const std::filesystem::path& path);
/// The last axis of an array, at one voxel.
Numbers row_at(const Numbers& values, std::int64_t voxel, std::size_t length);
/// Steps that write these outputs of a step as PORT.nii.
std::string write_steps(const std::string& step, const std::vector<std::string>& ports);

}  // namespace kiln::test::diffusion
