// The records that host code passes to the linear filters' kernels.
#pragma once

namespace image {

/// Along one axis, the input has `size` items, and results are wanted for `count` of them from `first` on.
struct Window {
  int size;
  int first;
  int count;
};

/// The last three axes of an array. Those before them count volumes that are filtered apart.
struct Box {
  Window z;
  Window y;
  Window x;
};

/// A box's axes. A set of them has a bit for each, from z in the lowest.
enum Axis { along_z, along_y, along_x };

/// An array seen as lines along one axis.
struct Lines {
  long long count;
  long long stride;  ///< Between a line's items: the product of the later axes' sizes.
  Window along;
};

/// The first half of a filter's taps, with any middle one. The others mirror them, perhaps with the other
/// sign.
template <class Real>
struct Weights {
  static constexpr int capacity = 128 / sizeof(Real);
  Real of[capacity];
};

enum class Stencil { central, sobel, prewitt, laplace };

/// What the term of each axis is multiplied by.
struct Scales {
  double z;
  double y;
  double x;
};

}  // namespace image
