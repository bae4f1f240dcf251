// What the host and the forward projectors agree on. Both include this file.
#pragma once

#include "../backproject/batch.cuh"

namespace tomo {

/// A staged slice has this many pixels of zeros all round.
constexpr int image_border = 8;
/// The lines that the tensor-core projector takes at once.
constexpr int stage_lines = 8;
/// Blocks that run together take this many neighbouring fans, and so find each other's pixels in the L2 cache.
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

/// One launch: some groups of slices, and a strip of lines for each of some fans. It adds to each sample of the
/// sinogram once at most, so the sums do not depend on the order of blocks.
///
/// The staged slices are [group][row][column][lane]. As floats, each group is followed by its transpose.
struct Casting {
  void* staged;
  const View* views;
  const Fan* fans;
  const Lane* lanes;   ///< [group][lane]
  const double* axes;  ///< For each group, the bin under the rotation axis.
  const float* peaks;  ///< For each slice, its largest magnitude; only for data staged as halves.
  float* sinogram;
  int fan_count;
  int strip;
  int size;  ///< The side of a slice.
  int rows;
  int columns;
  int first_bin;  ///< No lane has a column for the bins before this,
  int end_bin;    ///< or from this on.
};

}  // namespace tomo
