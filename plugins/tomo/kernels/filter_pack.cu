// A block turns two sinogram rows into one padded complex line.
#include "filter_lines.cuh"
#include "samples.cuh"

constexpr int block = LINE_THREADS;
constexpr int vector = LINE_VECTOR;

extern "C" __global__ void __launch_bounds__(block)
    filter_pack(const float* __restrict__ sinogram, float* __restrict__ lines, unsigned long long* repairs,
                long long first_line, long long angles, long long rows, int columns, int length,
                int pad_with_edge, long long counted_begin, long long counted_end) {
  using namespace tomo;
  const AnglePair pair(first_line + blockIdx.x, angles, rows, columns);
  const float* real = sinogram + pair.real;
  const float* imaginary = sinogram + pair.imaginary;
  float* line = lines + 2LL * length * blockIdx.x;
  const int start = static_cast<int>(threadIdx.x) * vector;

  int flaws = 0;
#pragma unroll 4
  for (int column = start; column < columns; column += block * vector) {
    const auto a = load<vector>(real + column);
    const auto b = load<vector>(imaginary + column);
    Pack<float, 2 * vector> both;
    for (int v = 0; v < vector; ++v) {
      both.at[2 * v] = a.at[v];
      both.at[2 * v + 1] = b.at[v];
      flaws += !usable(a.at[v]) + (!usable(b.at[v]) && pair.has_partner());
    }
    store(line + 2 * column, both);
  }

  // Repairs get a loop of their own, so that the one above has no branch.
  if (flaws != 0) {
    for (int column = start; column < columns; column += block * vector) {
      for (int i = column; i < column + vector; ++i) {
        line[2 * i] = repaired(real, i, columns);
        line[2 * i + 1] = repaired(imaginary, i, columns);
      }
    }
    if (pair.row >= counted_begin && pair.row < counted_end) tally(repairs, flaws);
  }

  // The convolution is circular, so the left padding can follow the right one and the data start the line.
  const auto pad = [&](int begin, int end, int edge) {
    Pack<float, 2> value{};
    if (pad_with_edge) value = {{repaired(real, edge, columns), repaired(imaginary, edge, columns)}};
    for (int i = begin + static_cast<int>(threadIdx.x); i < end; i += block) store(line + 2 * i, value);
  };
  const int left_padding = (length - columns) / 2;
  pad(columns, length - left_padding, columns - 1);
  pad(length - left_padding, length, 0);
}
