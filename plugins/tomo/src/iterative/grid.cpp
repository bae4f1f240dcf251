#include "iterative/grid.hpp"

#include <algorithm>
#include <cmath>

#include "common/overlap.hpp"

namespace kiln::tomo {
namespace {

/// Rows are solved together only on one grid, so those of a tilted axis choose among few.
constexpr int widths_per_detector = 64;

/// The least side of at least `width` that has its middle where one of `size` has.
int side_like(int size, double width) { return size + 2 * static_cast<int>(std::ceil((width - size) / 2)); }

}  // namespace

double SinogramSurvey::noise() const {
  constexpr double differences_per_noise = 1.95;  // The root of 12 / pi.
  return second_difference / differences_per_noise + 1e-4 * magnitude;
}

Grid GridRule::without_margin() const { return {side_like(size, std::max(size, field)), 0}; }

Grid GridRule::with_margin() const { return {without_margin().side + 2 * margin, margin}; }

Grid GridRule::choose(const SinogramSurvey& survey, double center) const {
  if (!is_automatic) return with_margin();
  const Overlap overlap(center, columns);
  int side = without_margin().side;
  // Pixels that few angles see would take a share of the object, and leave its rim too dark.
  const int step = has_one_center ? 1 : 1 + columns / widths_per_detector;
  side = std::min(side, side_like(size, step * std::ceil(overlap.field / step)));

  // An edge at this share of the mean would leave a ring of about a tenth of the object's value.
  constexpr double open_edge = 0.05;
  const double near = std::abs(overlap.is_left ? survey.left_edge : survey.right_edge);
  const double far = std::abs(overlap.is_left ? survey.right_edge : survey.left_edge);
  const bool sees_beyond_near_edge = is_full_turn && overlap.field <= side;
  const bool is_wide = std::max(far, sees_beyond_near_edge ? 0 : near) > open_edge * survey.magnitude;
  return is_wide ? Grid{side + 2 * margin, margin} : Grid{side, 0};
}

double overlap_weight(double column, double center, int columns) {
  const Overlap overlap(center, columns);
  const double seen_once = columns - overlap.columns;
  if (seen_once < 1) return 1;
  if (overlap.columns <= 0) return 2;
  const double reach = overlap.columns / 2;
  const double outwards = overlap.is_left ? column - center : center - column;
  const double progress = std::clamp((std::abs(outwards) - reach) / std::min(reach, seen_once) + 1, 0.0, 1.0);
  return 1 + std::copysign(progress * progress * (3 - 2 * progress), outwards);
}

}  // namespace kiln::tomo
