// A block takes two filtered rows out of one complex line.
#include "filter_lines.cuh"
#include "samples.cuh"

constexpr int block = LINE_THREADS;
constexpr int vector = LINE_VECTOR;

extern "C" __global__ void __launch_bounds__(block)
    filter_unpack(const float* __restrict__ lines, float* __restrict__ filtered, float* peaks,
                  long long first_line, long long angles, long long rows, int columns, int length) {
  using namespace tomo;
  const AnglePair pair(first_line + blockIdx.x, angles, rows, columns);
  const float* line = lines + 2LL * length * blockIdx.x;
  float magnitude = 0.0f;
#pragma unroll 4
  for (int column = static_cast<int>(threadIdx.x) * vector; column < columns; column += block * vector) {
    const auto both = load<2 * vector>(line + 2 * column);
    Pack<float, vector> real;
    Pack<float, vector> imaginary;
    for (int v = 0; v < vector; ++v) {
      real.at[v] = both.at[2 * v];
      imaginary.at[v] = both.at[2 * v + 1];
      magnitude =
          fmaxf(magnitude, fmaxf(fabsf(real.at[v]), pair.has_partner() ? fabsf(imaginary.at[v]) : 0.0f));
    }
    store(filtered + pair.real + column, real);
    if (pair.has_partner()) store(filtered + pair.imaginary + column, imaginary);
  }
  if (peaks != nullptr) raise_peak<block>(peaks + pair.row, magnitude);
}
