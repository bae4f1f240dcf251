// Where an image lies in the world: RAS+ millimetres, with voxel centres at whole indices.
#pragma once

#include <array>
#include <cstdint>
#include <kiln/array.hpp>
#include <string_view>

#include "common/vector.hpp"
#include "kernels/common/grid_map.cuh"

namespace kiln::tract {

using ::tract::GridMap;

struct Affine {
  std::array<double, 16> rows = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

  /// Where a step along `axis` leads; for 3, where the origin goes.
  [[nodiscard]] Vector column(int axis) const { return {rows[axis], rows[4 + axis], rows[8 + axis]}; }
  [[nodiscard]] double determinant() const;
  [[nodiscard]] Affine inverse() const;
  /// `first`, and then this.
  Affine operator*(const Affine& first) const;
  Vector operator()(const Vector& point) const;
};

struct Grid {
  std::array<std::int64_t, 3> shape{};
  Affine to_world;

  [[nodiscard]] Vector voxel_size() const;
  /// Takes a direction along the voxel axes to the world's.
  [[nodiscard]] Affine orientation() const;
  [[nodiscard]] std::int64_t voxels() const { return shape[0] * shape[1] * shape[2]; }
  /// An image on this grid, with the axes x, y and z.
  [[nodiscard]] ArraySpec spec(DType dtype) const;
};

/// The grid of the first three axes. Refuses an array without a usable affine, calling it `what`.
Grid grid_of(const ArraySpec& array, std::string_view what);

/// The same for an image with one value in each voxel, such as a mask. Further axes must have size 1.
Grid grid_of_volume(const ArraySpec& array, std::string_view what);

/// Whether the voxels coincide, to the rounding of a file's header.
bool same_grid(const Grid& a, const Grid& b);

/// For kernels: from the coordinates that `to_world` takes, to the voxels of `target`.
GridMap map_onto(const Grid& target, const Affine& to_world);

}  // namespace kiln::tract
