// The geometry of half-acquisition: a full turn about an axis near one edge of the detector.
#pragma once

#include <cmath>
#include <cstdint>

namespace kiln::tomo {

struct Overlap {
  bool is_left = false;  ///< The axis is nearer to column 0 than to the last.
  double columns = 0;    ///< The width that both half turns see, between the outer edges of its pixels.
  double field = 0;      ///< The width that either sees.

  Overlap(double center, std::int64_t detector_columns) {
    const auto width = static_cast<double>(detector_columns);
    is_left = 2 * center < width - 1;
    columns = is_left ? 2 * center + 1 : 2 * (width - center) - 1;
    field = 2 * width - columns;
  }

  /// Of a slice that holds the field. It is even, so that slices about any centre have their pixels on one
  /// grid.
  [[nodiscard]] int side() const { return 2 * static_cast<int>(std::ceil(field / 2)); }
};

}  // namespace kiln::tomo
