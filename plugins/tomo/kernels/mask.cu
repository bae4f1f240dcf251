// A block masks one row of one slice. Where `masked` is `volume`, only the pixels outside the circle are
// touched.
constexpr int block = MASK_THREADS;

extern "C" __global__ void __launch_bounds__(block)
    mask(const float* volume, float* masked, long long rows, long long columns, double radius, float value) {
  const double y = static_cast<double>(blockIdx.x % rows) - 0.5 * static_cast<double>(rows - 1);
  const double room = radius * radius - y * y;
  // The circle holds the columns from `first` up to `end`.
  long long first = columns;
  long long end = columns;
  if (room >= 0) {
    first = static_cast<long long>(fmax(0.0, ceil(0.5 * static_cast<double>(columns - 1) - sqrt(room))));
    end = columns - first;
  }
  const float* from = volume + blockIdx.x * columns;
  float* to = masked + blockIdx.x * columns;
  for (long long x = threadIdx.x; x < first; x += block) to[x] = value;
  for (long long x = end + threadIdx.x; x < columns; x += block) to[x] = value;
  if (from == to) return;
#pragma unroll 4
  for (long long x = first + threadIdx.x; x < end; x += block) to[x] = from[x];
}
