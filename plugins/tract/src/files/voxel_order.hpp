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

}  // namespace kiln::tract
