// For kernels in which a thread has a few columns: neighbours, which a CPU takes as vectors, or a warp apart.
#pragma once

#include "keys.cuh"

namespace image::ranks {

constexpr int width = WIDTH;
constexpr int gap = GAP;

/// This thread's columns in an array of the given sizes.
struct Strip {
  Index at[axis_count];
  int count;  ///< At most `width`, and 0 past the array's end.

  __device__ explicit Strip(const long long (&sizes)[axis_count]) {
    Index rest = Index(blockIdx.x) * BLOCK + threadIdx.x;
#pragma unroll
    for (int axis = axis_count - 1; axis > 0; --axis) {
      const Index size = axis == axis_count - 1 ? pieces(sizes[axis], width * gap) * gap : Index(sizes[axis]);
      at[axis] = rest % size;
      rest /= size;
    }
    at[0] = rest;
    at[3] = at[3] / gap * gap * width + at[3] % gap;
    count = rest < sizes[0] && at[3] < sizes[3] ? lower<Index>(pieces(sizes[3] - at[3], gap), width) : 0;
  }

  __device__ Index packed_offset(const long long (&sizes)[axis_count]) const {
    return ((at[0] * Index(sizes[1]) + at[1]) * Index(sizes[2]) + at[2]) * Index(sizes[3]) + at[3];
  }
};

template <class Coordinate>
__device__ __forceinline__ Index offset_in(const Padded& padded, const Coordinate (&at)[axis_count]) {
  return at[0] * Index(padded.strides[0]) + at[1] * Index(padded.strides[1]) +
         at[2] * Index(padded.strides[2]) + at[3];
}

}  // namespace image::ranks
