// Resizing an axis as a banded matrix: smoothing, the spline's filter, interpolation and the border are all
// linear.
#pragma once

#include <vector>

#include "geometry/axes.hpp"

namespace kiln::image::geometry {

struct Resampling {
  std::int64_t extent = 0;  ///< Before.
  std::int64_t size = 0;    ///< After.
  int order = 1;
  double sigma = 0;  ///< Of the Gaussian that comes first.
  Border border = Border::mirror;
  bool is_double = false;  ///< The spline's filter reaches as far as this precision can tell.
};

/// One row of the matrix. It lies within the axis, except that with `Border::wrap` it may go on at the start.
struct Band {
  std::int64_t first = 0;
  std::vector<double> weights;
  double outside = 0;  ///< The constant border's weight.

  [[nodiscard]] std::int64_t end() const { return first + std::ssize(weights); }
};

/// The rows, which treat elements as cells that fill the same length before and after.
std::vector<Band> bands_of(const Resampling& resampling);

}  // namespace kiln::image::geometry
