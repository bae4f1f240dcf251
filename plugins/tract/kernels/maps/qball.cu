// Q-ball models whose coefficients are linear in some functions of each normalised sample.
#include "masked.cuh"

namespace {

constexpr int count = COEFFICIENTS;
constexpr bool is_opdt = OPDT;
constexpr int terms = is_opdt ? 2 : 1;
constexpr int unrolled_volumes = UNROLL;

__device__ void add_row(float (&sums)[count], const float* __restrict__ row, float value) {
#pragma unroll
  for (int k = 0; k < count; ++k) sums[k] += row[k] * value;
}

}  // namespace

/// `order` lists the b0 volumes, and then the others. For each of those, `weights` has a row for each term.
extern "C" __global__ void __launch_bounds__(BLOCK)
    fit_qball(tract::Voxels voxels, const int* __restrict__ order, int b0_count,
              const float* __restrict__ weights, float min_signal, float* __restrict__ coefficients,
              float* __restrict__ gfa) {
  const long long voxel = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (voxel >= voxels.count) return;
  float sums[count] = {};
  if (tract::is_fitted(voxels, voxel)) {
    const float* __restrict__ samples = voxels.dwi + voxel * voxels.volumes;
    float unweighted = 0.0f;
    for (int i = 0; i < b0_count; ++i) unweighted += fmaxf(samples[order[i]], min_signal);
    const float scale = b0_count / unweighted;
#pragma unroll unrolled_volumes
    for (int i = b0_count; i < voxels.volumes; ++i) {
      const float signal = fmaxf(samples[order[i]], min_signal) * scale;
      const float* rows = weights + (i - b0_count) * terms * count;
      if constexpr (is_opdt) {
        // The bounds only keep the squares of absurd samples finite.
        const float bounded = fminf(fmaxf(signal, 1e-30f), 1e12f);
        const float decay = -logf(bounded);
        add_row(sums, rows, decay * (1.5f - decay) * bounded);
        add_row(sums, rows + count, bounded);
      } else {
        add_row(sums, rows, logf(-logf(fminf(fmaxf(signal, 0.001f), 0.999f))));
      }
    }
    if constexpr (!is_opdt) sums[0] = 0.5f / sqrtf(static_cast<float>(M_PI));
  }
  float uneven = 0.0f;
#pragma unroll
  for (int k = 1; k < count; ++k) uneven += sums[k] * sums[k];
  gfa[voxel] = uneven > 0.0f ? sqrtf(uneven / (uneven + sums[0] * sums[0])) : 0.0f;
#pragma unroll
  for (int k = 0; k < count; ++k) coefficients[voxel * count + k] = sums[k];
}
