// The tables that tell the back projectors where each projection and each slice lies.
#pragma once

#include <numbers>
#include <span>
#include <vector>

#include "backproject/weighting.hpp"
#include "kernels/backproject/batch.cuh"

namespace kiln::tomo {

struct ProjectionTable {
  /// In order of direction, since the tensor-core kernels are fastest where neighbours are nearly parallel.
  std::vector<::tomo::Projection> projections;
  double gain = 0;
};

/// The angle after which a scan sees the same again.
constexpr double period_of(bool half_acquisition) { return (half_acquisition ? 2 : 1) * std::numbers::pi; }

ProjectionTable make_projection_table(const std::vector<double>& radians, Weighting weighting,
                                      double period = period_of(false));

/// The whole bins that the tiles of a slice may reach on either side of the axis.
int reach_of(int size);

struct SliceGroups {
  std::vector<::tomo::Lane> lanes;  ///< `lanes_per_group` for each group.
  std::vector<double> axes;
};

/// Groups the rows whose centres differ by whole bins. A fractional shift would smooth the data a second
/// time.
SliceGroups group_slices(std::span<const double> centers, int lanes_per_group, int reach);

}  // namespace kiln::tomo
