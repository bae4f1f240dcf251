// What the host and the forward projectors agree on. Both include this file.
#pragma once

#include "../backproject/batch.cuh"

namespace tomo {

/// Staged lines of pixels have this many zeros before and after them, which is more than any tile reaches.
constexpr int line_gap = 64;
/// The lines that the tensor-core projector takes at once.
constexpr int stage_lines = 8;
/// Blocks that run together take this many neighbouring fans, and so find each other's pixels in the L2
/// cache.
constexpr int fans_in_bunch = 8;

/// One projection. Its rays cross lines of pixels, rows or columns, at 45 degrees or more. Counted from the
/// slice's middle, pixel u of line v lies `u * along + v * across` bins from the axis.
struct View {
  double along;
  double across;
  int source;  ///< Its index in the sinogram.
};

/// Neighbouring views whose lines are of one kind, and whose `along` has one sign.
struct Fan {
  double tile_step;  ///< The pixels of a line between tiles, with the sign of `along`.
  float slope;       ///< The pixels that its middle ray moves from one line to the next.
  int first;         ///< Of its views.
  int count;
  int strip_lines;  ///< In one launch.
  bool crosses_rows;
};

/// One launch: some groups of slices, and a strip of lines for each of some fans. No two of its blocks share
/// a ray, so the sums do not depend on their order.
struct Casting {
  /// [group][rows, then columns][line][pixel][lane], with a stage of zero lines after each image.
  void* staged;
  float* sums;  ///< [group][view][bin][lane]
  const View* views;
  const Fan* fans;
  const Lane* lanes;   ///< [group][lane]
  const double* axes;  ///< For each group, the bin under the rotation axis.
  const float* peaks;  ///< For each slice, its largest magnitude; only for data staged as halves.
  int view_count;
  int bins;
  int size;  ///< The side of a slice.
  int fan_count;
  int strip;
};

}  // namespace tomo
