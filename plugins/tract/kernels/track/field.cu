// Makes each voxel's record, as the product of its values with one matrix.
#include <kiln/device/half.cuh>

#include "records.cuh"

using tract::track::record_multiple;

constexpr int voxels_per_thread = PPT;

/// One value that is not finite spreads to all sums of its voxel, whose record is then zero.
__device__ float finite_or_zero(float value) { return fabsf(value) <= FLT_MAX ? value : 0.0f; }

extern "C" __global__ void make_records(const float* __restrict__ image, long long voxels, int volumes,
                                        const float* __restrict__ matrix, int record_size,
                                        RECORD_T* __restrict__ records) {
  const long long thread = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  const int pieces = record_size / record_multiple;
  const long long first_voxel = thread / pieces * voxels_per_thread;
  const int first = static_cast<int>(thread % pieces) * record_multiple;
  if (first_voxel >= voxels) return;

  const float* values[voxels_per_thread];
#pragma unroll
  for (int v = 0; v < voxels_per_thread; ++v) values[v] = image + min(first_voxel + v, voxels - 1) * volumes;
  float sums[voxels_per_thread][record_multiple] = {};
  for (int volume = 0; volume < volumes; ++volume) {
    const auto* row = static_cast<const float*>(
        __builtin_assume_aligned(matrix + volume * record_size + first, 4 * record_multiple));
#pragma unroll
    for (int v = 0; v < voxels_per_thread; ++v) {
      const float value = values[v][volume];
#if KILN_CUDA
#pragma unroll
#else
#pragma GCC unroll 1  // GCC makes this loop one vector instruction only if it has not unrolled it first.
#endif
      for (int i = 0; i < record_multiple; ++i) sums[v][i] += value * row[i];
    }
  }
#pragma unroll
  for (int v = 0; v < voxels_per_thread; ++v) {
    if (first_voxel + v >= voxels) break;
    auto* piece = static_cast<RECORD_T*>(
        __builtin_assume_aligned(records + (first_voxel + v) * record_size + first, 16));
#pragma unroll
    for (int i = 0; i < record_multiple; ++i) piece[i] = static_cast<RECORD_T>(finite_or_zero(sums[v][i]));
  }
}
