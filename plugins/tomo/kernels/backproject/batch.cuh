// What the host and the back-projection kernels agree on. Both include this file.
#pragma once

namespace tomo {

/// Kernels work through whole blocks of projections, so the host pads their count to a multiple of this.
constexpr int projection_multiple = 32;
/// No kernel's tile is wider or higher than this, and none reads further than `bin_margin` beyond its tile.
constexpr int largest_tile = 64;
constexpr int bin_margin = 32;

struct Projection {
  double cosine;
  double sine;
  int source;    ///< Its index in the sinogram; -1 for padding.
  float weight;  ///< At most 1.
};

/// A slice's place in a group. The slices of a group have centres that differ by whole bins.
struct Lane {
  int row;    ///< In the slab; -1 if the lane is empty.
  int shift;  ///< The detector column of staged bin 0.
};

/// One launch: some groups of slices, and a run of projections.
///
/// The staged data are [group][projection][bin][lane], wide enough that every pixel of every tile finds its
/// bins, and zero off the detector. No kernel needs a check on a bin or on a projection.
struct Batch {
  void* staged;
  const Projection* projections;
  const Lane* lanes;   ///< [group][lane]
  const double* axes;  ///< For each group, the staged bin under the rotation axis.
  const float* peaks;  ///< For each row, its largest magnitude; only for data staged as halves.
  float* volume;
  int projection_count;
  int bins;
  int size;    ///< The side of a slice.
  float gain;  ///< What a weight of 1 stands for.
  bool accumulate;
  float radius = 0;  ///< Tiles that lie further than this from the axis are skipped, unless it is 0.
};

}  // namespace tomo
