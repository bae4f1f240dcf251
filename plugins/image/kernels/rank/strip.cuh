// For kernels in which a thread has a few neighbouring columns, which a CPU takes as vectors.
#pragma once

#include "keys.cuh"

namespace image::ranks {

constexpr int width = WIDTH;

/// This thread's columns in an array of the given sizes.
struct Strip {
  Index at[axis_count];
  int count;  ///< At most `width`, and 0 past the array's end.

  __device__ explicit Strip(const long long (&sizes)[axis_count]) {
    Index rest = Index(blockIdx.x) * BLOCK + threadIdx.x;
#pragma unroll
    for (int axis = axis_count - 1; axis > 0; --axis) {
      const Index size = axis == axis_count - 1 ? pieces(sizes[axis], width) : Index(sizes[axis]);
      at[axis] = rest % size;
      rest /= size;
    }
    at[0] = rest;
    at[3] *= width;
    count = rest < sizes[0] ? lower<Index>(sizes[3] - at[3], width) : 0;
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
