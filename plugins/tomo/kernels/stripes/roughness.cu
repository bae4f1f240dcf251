// Adds up each column's surveys, and takes the median of the sums around it. A block takes a run of columns.
#include "common.cuh"

using namespace tomo::stripes;

constexpr int threads = ROUGHNESS_THREADS;
constexpr int span = ROUGHNESS_SPAN;

/// A quickselect that counts values instead of moving them.
__device__ inline float median_of(const float* values, int window) {
  float low = -INFINITY;
  float high = INFINITY;
  for (float pivot = values[window / 2];;) {
    int below = 0;
    int up_to = 0;
    float lower = pivot;
    float higher = pivot;
    for (int i = 0; i < window; ++i) {
      const float value = values[i];
      below += value < pivot;
      up_to += value <= pivot;
      if (value > low && value < pivot) lower = value;
      if (value < high && value > pivot) higher = value;
    }
    if (below <= window / 2 && up_to > window / 2) return pivot;
    if (below > window / 2) {
      high = pivot;
      pivot = lower;
    } else {
      low = pivot;
      pivot = higher;
    }
  }
}

extern "C" __global__ void __launch_bounds__(threads)
    stripes_roughness(const Batch batch, const Survey* __restrict__ surveys, int stretches, int window,
                      Roughness* __restrict__ results) {
  extern __shared__ float sums[];  // From half a window before the run.
  const int first = blockIdx.x * span;
  const int count = min(span, batch.columns - first);
  const long long start = static_cast<long long>(blockIdx.y) * batch.columns;
  for (int i = threadIdx.x; i < count + window - 1; i += threads) {
    const int offset = i - window / 2;
    const Survey* survey = surveys + start * stretches + reflected(first + offset, batch.columns);
    Survey total{0, 0};
#pragma unroll 16
    for (int stretch = 0; stretch < stretches; ++stretch, survey += batch.columns) {
      total.roughness += survey->roughness;
      total.noise_votes += survey->noise_votes;
    }
    sums[i] = total.roughness = fminf(total.roughness, FLT_MAX);
    if (offset >= 0 && offset < count) results[start + first + offset].own = total;
  }
  meet<threads>();
  for (int i = threadIdx.x; i < count; i += threads)
    results[start + first + i].background = median_of(sums + i, window);
}
