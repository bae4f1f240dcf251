// A block finds the largest magnitude in some angles of one row. Floats that are not negative order as
// integers.
#include "../samples.cuh"

constexpr int block = PEAK_THREADS;

extern "C" __global__ void __launch_bounds__(block)
    slice_peaks(const float* __restrict__ sinogram, int* peaks, long long angles, long long rows,
                int columns) {
  float peak = 0;
  for (long long angle = blockIdx.y; angle < angles; angle += gridDim.y) {
    const float* line = sinogram + (angle * rows + blockIdx.x) * columns;
#pragma unroll 8
    for (int column = threadIdx.x; column < columns; column += block) {
      peak = fmaxf(peak, tomo::usable(line[column]) ? fabsf(line[column]) : 0.0f);
    }
  }
  int bits = __float_as_int(peak);
  if constexpr (block > 1) {
    for (int distance = 16; distance > 0; distance /= 2)
      bits = max(bits, __shfl_xor_sync(~0u, bits, distance));
  }
  if (threadIdx.x % 32 == 0) atomicMax(peaks + blockIdx.x, bits);
}
