#include "backproject/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/array.hpp>
#include <map>
#include <numbers>
#include <numeric>

namespace kiln::tomo {
namespace {

using std::numbers::pi;

std::vector<int> order_modulo(const std::vector<double>& radians, double period,
                              std::vector<double>& folded) {
  folded.clear();
  for (const double angle : radians) folded.push_back(angle - period * std::floor(angle / period));
  std::vector<int> order(radians.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return folded[a] < folded[b]; });
  return order;
}

// Projections of one direction share its weight equally, so that none of three repeats is left with nothing.
std::vector<double> gap_weights(const std::vector<double>& radians) {
  constexpr double same_direction = 1e-6;
  std::vector<double> shifted = radians;
  for (double& angle : shifted) angle += same_direction / 2 - radians[0];
  std::vector<double> folded;
  const std::vector<int> order = order_modulo(shifted, pi, folded);
  const int count = static_cast<int>(order.size());
  const auto direction = [&](int i) {
    return folded[order[(i + count) % count]] + (i < 0 ? -pi : i >= count ? pi : 0);
  };
  std::vector<double> weights(count);
  for (int first = 0, end = 0; first < count; first = end) {
    while (end < count && direction(end) - direction(first) < same_direction) ++end;
    const double share = (direction(end) + direction(end - 1) - direction(first) - direction(first - 1)) / 2;
    for (int i = first; i < end; ++i) weights[order[i]] = share / (end - first);
  }
  return weights;
}

}  // namespace

ProjectionTable make_projection_table(const std::vector<double>& radians, Weighting weighting) {
  const std::vector<double> weights =
      weighting == Weighting::gaps ? gap_weights(radians)
                                   : std::vector(radians.size(), pi / static_cast<double>(radians.size()));
  ProjectionTable table{{}, *std::max_element(weights.begin(), weights.end())};
  std::vector<double> folded;
  for (const int i : order_modulo(radians, 2 * pi, folded)) {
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
