// How the filter lays a sinogram out for its transforms, and notes the largest result of each row.
#pragma once

#include "extension.cuh"

namespace tomo {

/// What each column of a filter's row takes from the detector's row. They are the same unless `Extends`.
template <bool Extends>
class RowSource {
 public:
  __device__ RowSource(const Extension* extensions, long long row, int columns)
      : extension_(Extends ? extensions[row] : Extension{0, columns, 0, 0}) {}

  __device__ int columns() const { return extension_.columns; }
  __device__ bool has(int column) const { return !Extends || source_of(column) == column - extension_.first; }
  __device__ int source_of(int column) const {
    return Extends ? max(0, min(column - extension_.first, extension_.columns - 1)) : column;
  }
  /// Opposite weights add up to 1. They are smooth to the second derivative, since the ramp filter would turn
  /// any corner into a ring.
  __device__ float weight(int column) const {
    if constexpr (!Extends) return 1.0f;
    const float t = __saturatef(0.5f + (static_cast<float>(column - extension_.first) - extension_.axis) *
                                           extension_.slope);
    return t * t * t * (10.0f + t * (6.0f * t - 15.0f));
  }

 private:
  Extension extension_;
};

/// One complex line: two successive angles of one detector row, as its real and imaginary parts.
struct AnglePair {
  long long row;
  long long real;       ///< Offset into the packed (angle, row, column) block.
  long long imaginary;  ///< Equal to `real` where an odd last angle has no partner.

  __device__ AnglePair(long long line, long long angles, long long rows, int columns) {
    const long long angle = line / rows * 2;
    row = line % rows;
    real = (angle * rows + row) * columns;
    imaginary = angle + 1 < angles ? real + rows * columns : real;
  }
  __device__ bool has_partner() const { return imaginary != real; }
};

/// The mask of a warp in a block of `Threads`, a power of two.
template <int Threads>
constexpr unsigned lanes_of = Threads < 32 ? (1U << Threads % 32) - 1 : ~0U;

/// Raises `*peak` to the largest `magnitude` in the block. Such floats are ordered like their bits.
template <int Threads>
__device__ __forceinline__ void raise_peak(float* peak, float magnitude) {
  constexpr int warps = (Threads + 31) / 32;
  __shared__ float warp_peaks[warps];
#pragma unroll
  for (int distance = 1; distance < 32 && distance < Threads; distance *= 2) {
    magnitude = fmaxf(magnitude, __shfl_xor_sync(lanes_of<Threads>, magnitude, distance));
  }
  if (threadIdx.x % 32 == 0) warp_peaks[threadIdx.x / 32] = magnitude;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < warps; ++warp) magnitude = fmaxf(magnitude, warp_peaks[warp]);
  atomicMax(reinterpret_cast<unsigned*>(peak), __float_as_uint(magnitude));
}

}  // namespace tomo
