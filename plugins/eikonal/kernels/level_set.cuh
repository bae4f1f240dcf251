#pragma once

#include "records.cuh"

namespace eikonal {

/// Negative inside, zero on the boundary. That of a binary image lies midway between nodes.
__device__ __forceinline__ double height_of(double value, Level level) {
  if (!level.is_binary) return value - level.value;
  return value != value ? value : value != 0 ? -1 : 1;
}

}  // namespace eikonal
