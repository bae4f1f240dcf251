// How a kernel finds an element's bin. Host code includes this file too.
#pragma once

namespace image::measure {

/// (value - low) * scale is within `margin` of the position among the bins. Only where that leaves a doubt
/// are the edges asked, so the result is exact even for uneven bins.
struct Bins {
  /// The least value of each bin, and the least beyond the last. Null for a bin for each integer from `low`.
  const double* edges;
  double low;
  double scale;
  double margin;
  int count;
};

}  // namespace image::measure
