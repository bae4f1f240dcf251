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
  template <class Real>
  __device__ static Real sum(Real value) {
    if constexpr (lanes > 1) {
      for (int distance = lanes / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    }
    return value;
  }

  template <class Real>
  __device__ static Real dot(const Real* a, const Real* b, int count) {
    // Separate sums keep several loads, or vectors, in flight.
    constexpr int strands = lanes == 1 ? 128 / sizeof(Real) : 4;
    Real sums[strands] = {};
    int i = lane();
    for (; i + (strands - 1) * lanes < count; i += strands * lanes) {
      for (int k = 0; k < strands; ++k) sums[k] += a[i + k * lanes] * b[i + k * lanes];
    }
    Real total = 0;
    for (; i < count; i += lanes) total += a[i] * b[i];
    for (int k = 0; k < strands; ++k) total += sums[k];
    return sum(total);
  }
};
