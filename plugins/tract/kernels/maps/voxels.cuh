// What the host and the kernels that fit a model in each voxel agree on. Both include this file.
#pragma once

#include "../common/grid_map.cuh"

namespace tract {

/// A slab of a scan.
struct Voxels {
  const float* dwi;
  const void* mask;  ///< Null if every voxel is fitted.
  int* any_inside;   ///< Set to 1 if some voxel is.
  long long count;
  GridMap to_mask;  ///< From the scan's voxel coordinates.
  int first_x;
  int size_y;
  int size_z;
  int volumes;
};

/// The unknowns of the tensor fit: xx, yy, zz, xy, xz, yz, and the logarithm of the signal without weighting.
constexpr int tensor_terms = 7;

/// What the search for voxels with a single bundle of fibres needs of each. All zero outside the mask.
struct TensorSummary {
  float eigenvalues[3];  ///< The largest first.
  float anisotropy;
  float unweighted;   ///< The fitted signal.
  float mean_signal;  ///< Geometric, over all volumes.
};

/// The directions in which deconvolution holds the fibre distribution back from turning negative.
constexpr int constraint_count = 192;
/// Deconvolution's tables have a row for each volume or direction, padded with zeros to a multiple of this.
constexpr int row_multiple = 32;

}  // namespace tract
