// A block turns its tile in shared memory, an element at a time, so nothing needs to be aligned.
#include "tile.cuh"

constexpr int side = TILE;
constexpr int lines_at_once = BLOCK / side;
constexpr int per_thread = side / lines_at_once;
// A row that is an odd number of words long spreads a column over all banks.
constexpr int pitch = side + (sizeof(Element) < 4 ? 4 / sizeof(Element) : 1);

extern "C" __global__ void __launch_bounds__(BLOCK)
    transpose_in_shared(const Element* data, Element* result, int64_t x_size, int64_t y_size,
                        int64_t x_stride, int64_t y_stride, const __grid_constant__ image::PerAxis sizes,
                        const __grid_constant__ image::PerAxis from_strides,
                        const __grid_constant__ image::PerAxis to_strides) {
  __shared__ Element staged[side][pitch];
  const Tile tile(data, result, {x_size, y_size, x_stride, y_stride}, sizes, from_strides, to_strides, side,
                  side);
  const int x_count = static_cast<int>(min(tile.x_size, int64_t{side}));
  const int y_count = static_cast<int>(min(tile.y_size, int64_t{side}));
  const int along = threadIdx.x % side;
  const int first_line = threadIdx.x / side;

  Element loaded[per_thread] = {};
  const Element* from = tile.from + first_line * x_stride + along;
#pragma unroll
  for (int i = 0; i < per_thread; ++i, from += lines_at_once * x_stride) {
    if (along < y_count && first_line + i * lines_at_once < x_count) loaded[i] = *from;
  }
#pragma unroll
  for (int i = 0; i < per_thread; ++i) staged[first_line + i * lines_at_once][along] = loaded[i];
  __syncthreads();
  Element* to = tile.to + first_line * y_stride + along;
#pragma unroll
  for (int i = 0; i < per_thread; ++i, to += lines_at_once * y_stride) {
    const int y = first_line + i * lines_at_once;
    if (along < x_count && y < y_count) *to = staged[along][y];
  }
}
