// What the kernels of tomo.stripes share. `jobs_of` in stripes.cpp gives their order.
#pragma once

#include "../samples.cuh"
#include "records.cuh"

namespace tomo::stripes {

/// A block of one thread never waits, which makes it the variant for the CPU.
template <int Threads>
__device__ inline void meet() {
  if constexpr (Threads > 1) __syncthreads();
}

/// Continues a line beyond its ends, however far: c b a | a b c | c b a.
__device__ inline int reflected(int index, int count) {
#pragma unroll 1
  while (index < 0 || index >= count) index = index < 0 ? -1 - index : 2 * count - 1 - index;
  return index;
}

/// The samples of one angle, counted in rising order of the angles.
template <class Sample>
__device__ inline Sample* line_of(Sample* sinograms, const Batch& batch, int row, int angle) {
  return sinograms + batch.frames[angle] * batch.frame_stride + static_cast<long long>(row) * batch.columns;
}

/// Where a column starts in the arrays that hold (row, column, angle) or (row, column, rank).
__device__ inline long long column_start(const Batch& batch, int row, int column) {
  return (static_cast<long long>(row) * batch.columns + column) * batch.pitch;
}

__device__ inline bool is_counted(const Batch& batch, int row) {
  return row >= batch.counted_begin && row < batch.counted_end;
}

}  // namespace tomo::stripes
