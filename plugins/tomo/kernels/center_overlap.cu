// Compares the two halves of a full turn, one mirrored, about every half pixel.
constexpr int block = BLOCK;

/// `features` holds the lines of the first half turn and then those of the second. About the right centre,
/// opposite features cancel. A thread gives what is left of them, and their energy, for one centre in one
/// sector of the turn.
extern "C" __global__ void __launch_bounds__(block)
    center_overlap(const float* __restrict__ features, float2* __restrict__ matches, int lines_per_sector,
                   int columns) {
  const int doubled_center = static_cast<int>(blockIdx.x * block + threadIdx.x);
  if (doubled_center > 2 * (columns - 1)) return;
  const int first = max(0, doubled_center - (columns - 1));
  const int last = doubled_center - first;
  const long long sector_length = static_cast<long long>(lines_per_sector) * columns;
  const float* front = features + blockIdx.y * sector_length;
  const float* back = front + gridDim.y * sector_length + doubled_center;

  float left = 0;
  float energy = 0;
  for (int line = 0; line < lines_per_sector; ++line, front += columns, back += columns) {
#pragma unroll 4
    for (int column = first; column <= last; ++column) {
      const float p = front[column];
      const float q = back[-column];
      left += (p + q) * (p + q);
      energy += p * p + q * q;
    }
  }
  matches[blockIdx.y * (2 * columns - 1) + doubled_center] = make_float2(left, energy);
}
