// The three letters, such as LPS, that say where a grid's axes point.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/grid.hpp"

namespace kiln::tract {

/// The letters that nibabel derives from an affine. It moves the points of a TRK file that gives others.
std::string voxel_order_of(const Affine& to_world);

/// From voxel coordinates in the order `stored` to those of `grid`, as nibabel takes it. Nothing if the
/// letters do not name three different axes.
std::optional<Affine> reorient(std::string_view stored, const Grid& grid);

/// For an image whose values refer to its voxel axes, as gradients and harmonics do. Steps that transpose or
/// flip an image keep its attributes, and would otherwise turn it against those values unseen.
void note_voxel_order(ArraySpec& image);
void require_noted_voxel_order(const ArraySpec& image, std::string_view what);

}  // namespace kiln::tract
