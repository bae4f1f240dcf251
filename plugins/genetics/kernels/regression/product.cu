constexpr int tile_rows = 4;
constexpr int tile_columns = WIDTH;

/// result[i][j] is the sum over k of left(i, k) right[k][j], where `left` has any strides. `right` and
/// `result` have rows of `columns`, a multiple of the tile's.
extern "C" __global__ void __launch_bounds__(BLOCK)
    product(const double* __restrict__ left, const double* __restrict__ right, double* __restrict__ result,
            long long rows, long long columns, long long depth, long long row_stride,
            long long depth_stride) {
  const long long tile = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  const long long first_row = tile / (columns / tile_columns) * tile_rows;
  const long long first_column = tile % (columns / tile_columns) * tile_columns;
  if (first_row >= rows) return;
  double sums[tile_rows][tile_columns] = {};
  for (long long k = 0; k < depth; ++k) {
#pragma unroll
    for (int i = 0; i < tile_rows; ++i) {
      const double factor = left[min(first_row + i, rows - 1) * row_stride + k * depth_stride];
      for (int j = 0; j < tile_columns; ++j) sums[i][j] += factor * right[k * columns + first_column + j];
    }
  }
#pragma unroll
  for (int i = 0; i < tile_rows; ++i) {
    if (first_row + i >= rows) break;
    for (int j = 0; j < tile_columns; ++j) result[(first_row + i) * columns + first_column + j] = sums[i][j];
  }
}
