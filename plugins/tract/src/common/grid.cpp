#include "common/grid.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>

namespace kiln::tract {

double Affine::determinant() const { return dot(column(0), cross(column(1), column(2))); }

Affine Affine::inverse() const {
  Affine result;
  const double scale = 1 / determinant();
  for (int axis = 0; axis < 3; ++axis) {
    const Vector row = scaled(cross(column((axis + 1) % 3), column((axis + 2) % 3)), scale);
    for (int i = 0; i < 3; ++i) result.rows[4 * axis + i] = row[i];
    result.rows[4 * axis + 3] = -dot(row, column(3));
  }
  return result;
}

Affine Affine::operator*(const Affine& first) const {
  Affine result{{}};
  for (int row = 0; row < 16; row += 4) {
    for (int i = 0; i < 4; ++i) {
      for (int k = 0; k < 4; ++k) result.rows[row + i] += rows[row + k] * first.rows[4 * k + i];
    }
  }
  return result;
}

Vector Affine::operator()(const Vector& point) const {
  Vector result = column(3);
  for (int axis = 0; axis < 3; ++axis) result = moved(result, point[axis], column(axis));
  return result;
}

Vector Grid::voxel_size() const {
  return {length(to_world.column(0)), length(to_world.column(1)), length(to_world.column(2))};
}

Affine Grid::orientation() const {
  Affine result;
  for (int axis = 0; axis < 3; ++axis) {
    const Vector direction = normalized(to_world.column(axis));
    for (int row = 0; row < 3; ++row) result.rows[4 * row + axis] = direction[row];
  }
  return result;
}

ArraySpec Grid::spec(DType dtype) const {
  const Vector size = voxel_size();
  return {dtype,
          {{"x", shape[0], size[0], "mm"}, {"y", shape[1], size[1], "mm"}, {"z", shape[2], size[2], "mm"}},
          to_world.rows};
}

Grid grid_of(const ArraySpec& array, std::string_view what) {
  if (array.rank() < 3 || array.elements() == 0) {
    refuse("{} is {}, but an image needs three axes that are not empty", what, array.to_string());
  }
  if (!array.affine) {
    refuse(
        "{} has no affine to place it in the world; use a NIfTI file, or in Python kiln.annotate(array, "
        "affine=...)",
        what);
  }
  const Grid grid{{array.axes[0].size, array.axes[1].size, array.axes[2].size},
                  {array.affine.value_or(Affine().rows)}};
  const Vector size = grid.voxel_size();
  const bool is_finite = std::ranges::all_of(grid.to_world.rows, [](double x) { return std::isfinite(x); });
  if (!is_finite || !(std::abs(grid.to_world.determinant()) > 1e-6 * size[0] * size[1] * size[2])) {
    refuse("{} has an affine that cannot be inverted", what);
  }
  for (int i = 12; i < 16; ++i) {
    if (std::abs(grid.to_world.rows[i] - Affine().rows[i]) > 1e-6)
      refuse("{} has an affine whose last row is not 0, 0, 0, 1; is it transposed?", what);
  }
  return grid;
}

Grid grid_of_volume(const ArraySpec& array, std::string_view what) {
  const Grid grid = grid_of(array, what);
  if (array.elements() != grid.voxels()) {
    refuse("{} is {}, but must hold one value in each voxel", what, array.to_string());
  }
  return grid;
}

bool same_grid(const Grid& a, const Grid& b) {
  constexpr double most_voxels_apart = 1e-3;
  if (a.shape != b.shape) return false;
  const Affine a_to_b = b.to_world.inverse() * a.to_world;
  for (int corner = 0; corner < 8; ++corner) {
    Vector point{};
    for (int axis = 0; axis < 3; ++axis) point[axis] = (corner >> axis & 1) * a.shape[axis];
    if (length(moved(a_to_b(point), -1, point)) > most_voxels_apart) return false;
  }
  return true;
}

GridMap map_onto(const Grid& target, const Affine& to_world) {
  GridMap map{};
  std::copy_n((target.to_world.inverse() * to_world).rows.begin(), std::size(map.rows), map.rows);
  std::ranges::copy(target.shape, map.shape);
  return map;
}

}  // namespace kiln::tract
