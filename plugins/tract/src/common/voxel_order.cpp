#include "common/voxel_order.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>

namespace kiln::tract {
namespace {

/// For each of the world's axes, the way down and the way up.
constexpr std::string_view direction_letters = "LRPAIS";

/// The rotation, perhaps mirrored, that is nearest to the directions of the affine's axes.
Affine nearest_rotation(const Affine& affine) {
  Affine rotation;
  for (int axis = 0; axis < 3; ++axis) {
    const Vector column = affine.column(axis);
    for (int row = 0; row < 3; ++row) rotation.rows[4 * row + axis] = column[row] / length(column);
  }
  // Newton's iteration for the polar decomposition.
  for (int iteration = 0; iteration < 32; ++iteration) {
    const Affine inverse = rotation.inverse();
    for (int row = 0; row < 3; ++row) {
      for (int axis = 0; axis < 3; ++axis) {
        rotation.rows[4 * row + axis] = (rotation.rows[4 * row + axis] + inverse.rows[4 * axis + row]) / 2;
      }
    }
  }
  return rotation;
}

}  // namespace

std::string voxel_order_of(const Affine& to_world) {
  const Affine rotation = nearest_rotation(to_world);
  const auto magnitude = [](double x) { return std::abs(x); };
  std::array<int, 3> axes = {0, 1, 2};
  std::ranges::stable_sort(axes, std::greater<>(), [&](int axis) {
    return magnitude(std::ranges::max(rotation.column(axis), {}, magnitude));
  });
  // The axis that is most clearly aligned chooses first.
  std::string order(3, ' ');
  std::array<bool, 3> taken{};
  for (const int axis : axes) {
    Vector column = rotation.column(axis);
    for (int row = 0; row < 3; ++row) column[row] = taken[row] ? 0 : column[row];
    const auto row = std::ranges::max_element(column, {}, magnitude) - column.begin();
    taken[row] = true;
    order[axis] = direction_letters[2 * row + (column[row] > 0 ? 1 : 0)];
  }
  return order;
}

std::optional<Affine> reorient(std::string_view stored, const Grid& grid) {
  if (stored.size() != 3) return std::nullopt;
  const std::string wanted = voxel_order_of(grid.to_world);
  Affine map{{}};
  map.rows[15] = 1;
  for (int axis = 0; axis < 3; ++axis) {
    for (int other = 0; other < 3; ++other) {
      if (direction_letters.find(stored[axis]) / 2 != direction_letters.find(wanted[other]) / 2) continue;
      const bool flipped = stored[axis] != wanted[other];
      map.rows[4 * axis + other] = flipped ? -1 : 1;
      map.rows[4 * axis + 3] = flipped ? static_cast<double>(grid.shape[axis] - 1) : 0;
    }
  }
  return map.determinant() == 0 ? std::nullopt : std::optional(map);
}

void note_voxel_order(ArraySpec& image) {
  set(image.attributes, "voxel_order", voxel_order_of(grid_of(image, "the image").to_world));
}

void require_noted_voxel_order(const ArraySpec& image, std::string_view what) {
  const Value* noted = find(image.attributes, "voxel_order");
  if (noted == nullptr) return;
  const std::string present = voxel_order_of(grid_of(image, what).to_world);
  if (*noted == Value(present)) return;
  refuse(
      "{} holds directions along voxel axes that point {}, but its axes now point {}; do not transpose or "
      "flip it",
      what, noted->to_string(), present);
}

}  // namespace kiln::tract
