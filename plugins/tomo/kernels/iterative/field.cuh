// What the host and the solvers' kernels agree on. Both include this file.
#pragma once

namespace tomo {

/// Each slice is shared among this many blocks, however many slices there are. Its totals therefore do not
/// depend on its slab.
constexpr int blocks_per_slice = 64;

/// Lines of floats for each slice: an image or a sinogram. A stride of 0 repeats them.
struct Field {
  float* data;
  long long per_slice;
  long long per_line;
  const int* chosen;  ///< The index of each slice in the data; null if they lie in order.
};

/// One pass over every sample of some slices.
struct Sweep {
  double* totals;  ///< [slice][block][total]
  float* peaks;    ///< Unless null, raised to the largest magnitude that each slice is given.
  int lines;
  int columns;
};

struct Bounds {
  float minimum;
  float maximum;
};

}  // namespace tomo
