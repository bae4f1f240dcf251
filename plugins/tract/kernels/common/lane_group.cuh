// Neighbouring threads of a warp that work on one thing together. A group of one never waits, which makes it
// the variant for the CPU.
#pragma once

namespace tract {

template <int Lanes>
struct LaneGroup {
  static_assert(Lanes >= 1 && Lanes <= 32 && (Lanes & (Lanes - 1)) == 0);

  /// The group's number in the grid.
  __device__ static long long index() {
    return (static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x) / Lanes;
  }
  __device__ static int lane() { return static_cast<int>(threadIdx.x % Lanes); }
  __device__ static unsigned mask() { return 0xffffffffU >> (32 - Lanes) << (threadIdx.x % 32 - lane()); }

  __device__ static void sync() {
    if constexpr (Lanes > 1) __syncwarp(mask());
  }

  /// Every lane gets the result.
  template <class Number>
  __device__ static Number sum(Number value) {
    for (int step = 1; step < Lanes; step *= 2) value += __shfl_xor_sync(mask(), value, step, Lanes);
    return value;
  }

  /// A bit for each lane, set where it votes true.
  __device__ static unsigned ballot(bool vote) {
    if constexpr (Lanes > 1) return (__ballot_sync(mask(), vote) & mask()) >> (threadIdx.x % 32 - lane());
    return vote;
  }

  /// The bits that any lane has set.
  __device__ static unsigned unite(unsigned bits) {
    for (int step = 1; step < Lanes; step *= 2) bits |= __shfl_xor_sync(mask(), bits, step, Lanes);
    return bits;
  }

  /// The sum over this lane and those before it.
  template <class Number>
  __device__ static Number running_sum(Number value) {
    for (int step = 1; step < Lanes; step *= 2) {
      const Number earlier = __shfl_up_sync(mask(), value, step, Lanes);
      if (lane() >= step) value += earlier;
    }
    return value;
  }

  template <class Number>
  __device__ static Number from_last_lane(Number value) {
    if constexpr (Lanes > 1) value = __shfl_sync(mask(), value, Lanes - 1, Lanes);
    return value;
  }
};

}  // namespace tract
