// A block makes one row of a cropped or binned frame. A bin is the mean of its pixels.
#include <kiln/device/half.cuh>

using Sample = SAMPLE_TYPE;
using Result = RESULT_TYPE;
constexpr int bin_rows = BIN_ROWS;
constexpr int bin_columns = BIN_COLUMNS;
constexpr int threads = LINE_THREADS;

__device__ inline Result bin_at(const Sample* corner, long long pitch) {
  if constexpr (bin_rows * bin_columns == 1) return static_cast<Result>(*corner);
  float sum = 0.0f;
  for (int y = 0; y < bin_rows; ++y) {
    for (int x = 0; x < bin_columns; ++x) sum += static_cast<float>(corner[y * pitch + x]);
  }
  return static_cast<Result>(sum / (bin_rows * bin_columns));
}

extern "C" __global__ void __launch_bounds__(threads)
    resize(const Sample* __restrict__ samples, Result* __restrict__ results, long long first_pixel,
           long long frame_pixels, long long pitch, int rows, int columns) {
  const Sample* from =
      samples + blockIdx.x / rows * frame_pixels + first_pixel + blockIdx.x % rows * pitch * bin_rows;
  Result* to = results + static_cast<long long>(blockIdx.x) * columns;
#pragma unroll 4
  for (int column = static_cast<int>(threadIdx.x); column < columns; column += threads) {
    to[column] = bin_at(from + column * bin_columns, pitch);
  }
}
