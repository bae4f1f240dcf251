// A team shares the work on one row: a warp on a GPU, and one thread, whose loops vectorise, on the CPU.
#pragma once

template <int lanes>
struct Team {
  static_assert(lanes == 1 || lanes == 32);

  __device__ static int lane() { return static_cast<int>(threadIdx.x) % lanes; }
  __device__ static void meet() {
    if constexpr (lanes > 1) __syncwarp();
  }

  /// Every lane gets the sum, with the same bits.
  __device__ static double sum(double value) {
    if constexpr (lanes > 1) {
      for (int distance = lanes / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    }
    return value;
  }

  __device__ static double dot(const double* a, const double* b, int count) {
    // Separate sums keep several loads, or vectors, in flight.
    constexpr int strands = lanes == 1 ? 16 : 4;
    double sums[strands] = {};
    int i = lane();
    for (; i + (strands - 1) * lanes < count; i += strands * lanes) {
      for (int k = 0; k < strands; ++k) sums[k] += a[i + k * lanes] * b[i + k * lanes];
    }
    double total = 0;
    for (; i < count; i += lanes) total += a[i] * b[i];
    for (int k = 0; k < strands; ++k) total += sums[k];
    return sum(total);
  }
};
