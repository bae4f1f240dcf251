#include "backproject/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/array.hpp>
#include <map>
#include <numbers>

namespace kiln::tomo {

ProjectionTable make_projection_table(const std::vector<double>& radians, Weighting weighting,
                                      double period) {
  const std::vector<double> weights = angle_weights(radians, weighting, period);
  ProjectionTable table{{}, *std::max_element(weights.begin(), weights.end())};
  for (const int i : order_modulo(radians, 2 * std::numbers::pi)) {
    table.projections.push_back(
        {std::cos(radians[i]), std::sin(radians[i]), i, static_cast<float>(weights[i] / table.gain)});
  }
  ::tomo::Projection padding = table.projections.back();
  padding.source = -1;
  table.projections.resize(round_up(std::ssize(radians), ::tomo::projection_multiple), padding);
  return table;
}

int reach_of(int size) {
  const double to_corner = std::numbers::sqrt2 * (0.5 * (size - 1) + ::tomo::largest_tile - 1);
  return static_cast<int>(round_up(static_cast<std::int64_t>(to_corner) + 1 + ::tomo::bin_margin, 16));
}

SliceGroups group_slices(std::span<const double> centers, int lanes_per_group, int reach) {
  // Coarse enough that 100.3 and 101.3 have one fraction, and far finer than any kernel resolves.
  constexpr std::int64_t steps_per_bin = std::int64_t{1} << 24;
  std::map<std::int64_t, std::vector<::tomo::Lane>> by_fraction;
  for (int row = 0; row < std::ssize(centers); ++row) {
    const std::int64_t steps = std::llround(centers[row] * steps_per_bin);
    const std::int64_t fraction = steps & (steps_per_bin - 1);
    by_fraction[fraction].push_back({row, static_cast<int>((steps - fraction) / steps_per_bin - reach)});
  }
  SliceGroups groups;
  for (auto& [fraction, lanes] : by_fraction) {
    lanes.resize(round_up(std::ssize(lanes), lanes_per_group), {-1, 0});
    groups.lanes.insert(groups.lanes.end(), lanes.begin(), lanes.end());
    groups.axes.resize(groups.lanes.size() / lanes_per_group,
                       reach + static_cast<double>(fraction) / steps_per_bin);
  }
  return groups;
}

}  // namespace kiln::tomo
