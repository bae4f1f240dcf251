// The grid on which a slice is solved, which must hold all that its rays have passed through.
#pragma once

#include <compare>

namespace kiln::tomo {

struct Grid {
  int side;
  int margin;  ///< The part of the grid, and of the detector, that lies beyond the field on each side.

  auto operator<=>(const Grid&) const = default;
};

/// Means over one slice's measured sinogram.
struct SinogramSurvey {
  double magnitude;
  double second_difference;
  double left_edge;
  double right_edge;

  /// The standard deviation of white noise. Edges add to it, so that clean data have some too.
  [[nodiscard]] double noise() const;
};

struct GridRule {
  int size;  ///< Of the output, with which every grid shares its pixels.
  int columns;
  int field;  ///< The widest that the centre allows.
  int margin;
  bool is_automatic;
  bool is_full_turn;
  bool has_one_center;

  [[nodiscard]] Grid without_margin() const;
  [[nodiscard]] Grid with_margin() const;
  [[nodiscard]] Grid choose(const SinogramSurvey& survey, double center) const;
};

/// The weight of a column in a full turn, which sees some rays twice and others once. It goes smoothly from 0
/// at the nearer edge to 2 where the overlap ends, and those of a ray and its opposite add up to 2. `column`
/// may lie off the detector.
double overlap_weight(double column, double center, int columns);

}  // namespace kiln::tomo
