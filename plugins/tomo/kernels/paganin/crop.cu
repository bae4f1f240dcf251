// A block takes two rows of a projection out of their padded line and, with TAKE_LOG, makes them attenuation.
#include "../transmission.cuh"

constexpr int threads = LINE_THREADS;
constexpr bool take_log = TAKE_LOG;

__device__ inline float result_of(float t, int& floored) {
  if constexpr (!take_log) return t;
  floored += t < tomo::least_transmission;
  return tomo::attenuation(t);
}

extern "C" __global__ void __launch_bounds__(threads)
    paganin_crop(const float2* __restrict__ padded, float* __restrict__ retrieved,
                 unsigned long long* repairs, int rows, int columns, int lines, int length,
                 long long counted_begin, long long counted_end) {
  const int pairs = (rows + 1) / 2;
  const long long frame = blockIdx.x / pairs;
  const int pair = static_cast<int>(blockIdx.x % pairs);
  const float2* line = padded + (frame * lines + pair) * length;
  float* upper = retrieved + (frame * rows + 2 * pair) * columns;
  const bool has_lower = 2 * pair + 1 < rows;

  int floored = 0;
#pragma unroll 4
  for (int column = static_cast<int>(threadIdx.x); column < columns; column += threads) {
    const float2 value = line[column];
    upper[column] = result_of(value.x, floored);
    if (has_lower) upper[columns + column] = result_of(value.y, floored);
  }
  if (frame >= counted_begin && frame < counted_end) tomo::tally(repairs + 1, floored);
}
