// Host code includes this file too.
#pragma once

namespace image {

constexpr int most_axes = 8;

/// A number for each axis, as one argument of a kernel.
struct PerAxis {
  long long of[most_axes];
};

}  // namespace image
