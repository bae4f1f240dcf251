#include "backproject/weighting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/units.hpp"

namespace kiln::tomo {
namespace {

constexpr double same_direction = 1e-6;

double folded(double angle, double period) { return angle - period * std::floor(angle / period); }

/// The projections of one direction, and the gap from the last of them to the next direction.
struct Direction {
  std::vector<int> projections;
  double spread = 0;
  double gap = 0;
};

std::vector<Direction> directions_of(std::vector<double> radians, double period) {
  // Keeps the repeats of the first angle clear of the fold.
  const double origin = radians[0] - same_direction / 2;
  for (double& angle : radians) angle = folded(angle - origin, period);
  const std::vector<int> order = order_modulo(radians, period);
  std::vector<Direction> directions;
  double start = -period;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const double angle = radians[order[i]];
    if (angle - start >= same_direction) {
      directions.emplace_back();
      start = angle;
    }
    directions.back().projections.push_back(order[i]);
    directions.back().spread = angle - start;
    directions.back().gap =
        (i + 1 < order.size() ? radians[order[i + 1]] : radians[order[0]] + period) - angle;
  }
  return directions;
}

/// A gap wider than this is a part of the turn that was left out, and no mere long step.
double longest_step(const std::vector<Direction>& directions, double period) {
  return std::max(5 * degree, 10 * period / static_cast<double>(directions.size()));
}

/// Narrows each wedge to the mean of the other gaps.
void close_wedges(std::vector<Direction>& directions, double period) {
  const double longest = longest_step(directions, period);
  double sum = 0;
  int steps = 0;
  for (const Direction& each : directions) {
    if (each.gap > longest) continue;
    sum += each.gap;
    ++steps;
  }
  for (Direction& each : directions) {
    if (each.gap > longest) each.gap = sum / steps;
  }
}

// Projections of one direction share its weight equally, so that none of three repeats is left with nothing.
std::vector<double> weights_by_gaps(const std::vector<Direction>& directions, std::size_t count,
                                    double period) {
  std::vector<double> weights(count);
  double before = directions.back().gap;
  for (const Direction& each : directions) {
    const double share = (before + each.gap) / 2 + each.spread;
    for (const int i : each.projections) weights[i] = share / static_cast<double>(each.projections.size());
    before = each.gap;
  }
  const double scale = period / std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight *= scale;
  return weights;
}

/// The most that equal weights give any run of directions too much or too little, in radians.
double unevenness(const std::vector<double>& radians, const std::vector<Direction>& directions,
                  double period) {
  const std::vector<double> weights = angle_weights(radians, Weighting::covered, period);
  double excess = 0;
  double lowest = 0;
  double highest = 0;
  for (const Direction& each : directions) {
    for (const int i : each.projections) excess += period / static_cast<double>(weights.size()) - weights[i];
    lowest = std::min(lowest, excess);
    highest = std::max(highest, excess);
  }
  return highest - lowest;
}

}  // namespace

Weighting weighting_of(const Step& step) {
  const Value& name = step.param("weighting");
  return name == "gaps" ? Weighting::gaps : name == "covered" ? Weighting::covered : Weighting::uniform;
}

std::vector<double> angle_weights(const std::vector<double>& radians, Weighting weighting, double period) {
  if (weighting == Weighting::uniform) {
    std::vector<double> equal(radians.size(), period / static_cast<double>(radians.size()));
    return equal;
  }
  std::vector<Direction> directions = directions_of(radians, period);
  if (weighting == Weighting::covered) close_wedges(directions, period);
  return weights_by_gaps(directions, radians.size(), period);
}

double widest_gap(const std::vector<double>& radians, double period) {
  return std::ranges::max(directions_of(radians, period), {}, &Direction::gap).gap;
}

void warn_of_angles(Step& step, const std::vector<double>& radians, double period) {
  const std::vector<Direction> directions = directions_of(radians, period);
  const double wedge = widest_gap(radians, period);
  const bool has_wedge = wedge > longest_step(directions, period);
  if (has_wedge) {
    const bool overweighted = weighting_of(step) == Weighting::gaps;
    step.warn(fmt::format(
        "no projection lies in a wedge of {:.1f} degrees, so the slices will be smeared{}", wedge / degree,
        overweighted ? ", and streaked by the two beside it; try `weighting: covered`" : ""));
  }
  // A repeated end angle, or golden-angle steps, stay within a few mean steps of even.
  const double tolerated = std::max(2 * degree, 4 * period / static_cast<double>(directions.size()));
  if (!step.param("weighting").is_null()) return;
  if (const double off = unevenness(radians, directions, period); off > tolerated) {
    step.warn(
        fmt::format("the angles are uneven, and equal weights misplace {:.1f} degrees' worth of them; set "
                    "`weighting: {}`, "
                    "or `uniform` to keep this",
                    off / degree, has_wedge ? "covered" : "gaps"));
  }
}

std::vector<int> order_modulo(const std::vector<double>& radians, double period) {
  std::vector<int> order(radians.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int i) { return folded(radians[i], period); });
  return order;
}

}  // namespace kiln::tomo
