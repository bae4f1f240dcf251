// Streamlines on a port: a ragged float32 array (seed, point, xyz) in RAS+ millimetres. A streamline has at
// least one point. The array carries the scan's grid, for file headers and as the default grid of maps.
#pragma once

#include <cstdint>
#include <kiln/plan.hpp>
#include <optional>

#include "common/grid.hpp"

namespace kiln::tract {

/// Steps plan their memory for no more streamlines than this from one item.
constexpr std::int64_t most_streamlines_per_item = 64;

/// For `items` items of work, with memory planned for `planned_points` points from each. Only streamlines
/// from a file may lack a grid.
ArraySpec streamlines_spec(const std::optional<Grid>& reference, std::int64_t items,
                           std::int64_t planned_points);

/// Refuses a ragged array whose rows are not points.
void require_streamlines(const ArraySpec& streamlines);

/// Refuses streamlines that have none.
Grid reference_grid(const ArraySpec& streamlines);

/// The grid of a step's optional input `reference`, else that of its input `streamlines`.
Grid map_grid(const Step& step);

}  // namespace kiln::tract
