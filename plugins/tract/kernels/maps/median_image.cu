// The median of the cube around each voxel. The image's edges repeat, and its values are not negative.

constexpr int radius = RADIUS;
constexpr int side = 2 * radius + 1;
constexpr int window_size = side * side * side;

__device__ inline int clamped(int index, int size) { return min(max(index, 0), size - 1); }

extern "C" __global__ void __launch_bounds__(BLOCK)
    median_image(const float* __restrict__ image, int size_x, int size_y, int size_z,
                 float* __restrict__ medians) {
  const long long voxel = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  const int z = voxel % size_z;
  const int y = voxel / size_z % size_y;
  const int x = voxel / size_z / size_y;
  if (x >= size_x) return;

  // Such floats sort as their bits do.
  int window[window_size];
#pragma unroll
  for (int line = 0; line < side * side; ++line) {
    const long long plane = clamped(x + line / side - radius, size_x);
    const float* values = image + (plane * size_y + clamped(y + line % side - radius, size_y)) * size_z;
#pragma unroll
    for (int i = 0; i < side; ++i)
      window[line * side + i] = __float_as_int(values[clamped(z + i - radius, size_z)]);
  }
  // The median is the largest number with at most half of the others below it, and is found bit by bit.
  int median = 0;
#pragma unroll 1
  for (int bit = 30; bit >= 0; --bit) {
    const int tried = median | 1 << bit;
    int below = 0;
#pragma unroll
    for (int i = 0; i < window_size; ++i) below += window[i] < tried;
    if (below <= window_size / 2) median = tried;
  }
  medians[voxel] = __int_as_float(median);
}
