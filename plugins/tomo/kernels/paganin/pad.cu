// A block fills one padded line with two successive rows of a projection, as its real and imaginary parts.
#include "../samples.cuh"

constexpr int threads = LINE_THREADS;
constexpr int in_flight = 4;

/// The transform is circular, so the padding before the first pixel follows that after the last.
__device__ inline int nearest_pixel(int index, int size, int padded_size) {
  if (index < size) return index;
  return index < (size + padded_size) / 2 ? size - 1 : 0;
}

/// One sample that is not finite would spoil the whole projection.
__device__ __noinline__ float repair(const float* row, int column, int columns, unsigned long long* counter) {
  if (counter != nullptr) tomo::tally(counter, 1);
  return tomo::from_neighbours([=](int i) { return row[i]; }, column, columns, 1.0f);
}

extern "C" __global__ void __launch_bounds__(threads)
    paganin_pad(const float* __restrict__ transmission, float2* __restrict__ padded,
                unsigned long long* repairs, int rows, int columns, int lines, int length,
                long long counted_begin, long long counted_end) {
  const long long frame = blockIdx.x / lines;
  const int row = 2 * static_cast<int>(blockIdx.x % lines);
  const float* upper = transmission + (frame * rows + nearest_pixel(row, rows, 2 * lines)) * columns;
  const float* lower = transmission + (frame * rows + nearest_pixel(row + 1, rows, 2 * lines)) * columns;
  float2* line = padded + static_cast<long long>(blockIdx.x) * length;
  const bool counted = frame >= counted_begin && frame < counted_end;

  for (int first = static_cast<int>(threadIdx.x); first < length; first += in_flight * threads) {
    float2 values[in_flight];
#pragma unroll
    for (int k = 0; k < in_flight; ++k) {
      const int column = nearest_pixel(first + k * threads, columns, length);
      values[k] = make_float2(upper[column], lower[column]);
    }
#pragma unroll
    for (int k = 0; k < in_flight; ++k) {
      const int index = first + k * threads;
      if (index >= length) break;
      const int column = nearest_pixel(index, columns, length);
      const auto counter = [=](int of_row) {
        return counted && index < columns && of_row < rows ? repairs : nullptr;
      };
      if (!tomo::usable(values[k].x)) values[k].x = repair(upper, column, columns, counter(row));
      if (!tomo::usable(values[k].y)) values[k].y = repair(lower, column, columns, counter(row + 1));
      line[index] = values[k];
    }
  }
}
