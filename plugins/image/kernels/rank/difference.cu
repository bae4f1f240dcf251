// Replaces each result by its difference from another sample. Integers wrap around, and bools tell if they
// differ.
#include <kiln/device/convert.cuh>

using Number = NUMBER_TYPE;
constexpr int per_thread = PPT;

/// The results are rows of `length`; those of `others` lie `pitch` apart.
extern "C" __global__ void __launch_bounds__(BLOCK)
    subtract(Number* __restrict__ results, const Number* __restrict__ others, long long length,
             long long pitch, bool is_from_other) {
  const unsigned blocks_in_row = (length - 1) / (BLOCK * per_thread) + 1;
  const long long row = blockIdx.x / blocks_in_row;
  const long long first =
      static_cast<long long>(blockIdx.x % blocks_in_row) * BLOCK * per_thread + threadIdx.x;
  const int count = min(static_cast<long long>(per_thread), (length - first + BLOCK - 1) / BLOCK);
  results += row * length + first;
  others += row * pitch + first;
#pragma unroll
  for (int k = 0; k < per_thread; ++k) {
    if (k >= count) break;
    const auto result = kiln::widen(results[k * BLOCK]);
    const auto other = kiln::widen(others[k * BLOCK]);
    results[k * BLOCK] = static_cast<Number>(is_from_other ? other - result : result - other);
  }
}
