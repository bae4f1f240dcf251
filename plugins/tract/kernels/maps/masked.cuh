// Which voxels to fit. MASK_T is the mask's element type.
#pragma once

#include <kiln/device/half.cuh>

#include "voxels.cuh"

namespace tract {

/// Whether the mask, at the voxel's centre, is neither zero nor NaN.
__device__ inline bool is_fitted(const Voxels& voxels, long long voxel) {
  if (voxels.mask != nullptr) {
    const long long row = voxel / voxels.size_z;
    const long long at = nearest_voxel(voxels.to_mask, voxels.first_x + row / voxels.size_y,
                                       row % voxels.size_y, voxel % voxels.size_z);
    if (at < 0 || !(fabsf(static_cast<float>(static_cast<const MASK_T*>(voxels.mask)[at])) > 0.0f))
      return false;
  }
  if (*voxels.any_inside == 0) atomicOr(voxels.any_inside, 1);
  return true;
}

}  // namespace tract
