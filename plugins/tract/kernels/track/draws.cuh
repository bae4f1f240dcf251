// Random numbers. Each depends on the user's seed and on what it is drawn for, and on nothing else.
#pragma once

#include <kiln/device/philox.cuh>

#include "records.cuh"

namespace tract::track {

__device__ __forceinline__ float unit_interval(uint32_t bits) {
  return static_cast<float>(bits >> 8) * 0x1p-24f;
}

/// Philox's counter is (seed point's low word, its next byte | peak | half | attempt, step, call).
struct Draws {
  static constexpr int per_call = 8;

  uint32_t seed;
  uint32_t purpose;
  uint32_t step;

  __device__ static Draws of_streamline(long long seed_point, int peak) {
    return {static_cast<uint32_t>(seed_point), static_cast<uint32_t>(seed_point >> 32 | peak << 8), 0};
  }
  /// For the place of a seed point, under a peak that no streamline has.
  __device__ static Draws of_seed_point(long long seed_point) { return of_streamline(seed_point, 0xff); }

  __device__ Draws at(int half, int steps_taken, int attempt) const {
    return {seed, purpose | half << 16 | static_cast<uint32_t>(attempt) << 24,
            static_cast<uint32_t>(steps_taken)};
  }

  __device__ uint4 bits(int call, const Rules& rules) const {
    return kiln::philox(make_uint4(seed, purpose, step, call), make_uint2(rules.key[0], rules.key[1]));
  }

  /// The residuals for the directions from `per_call * call` on. A word gives two, as the first two digits of
  /// its fraction in base `Count`.
  template <int Count>
  __device__ void indices(int call, const Rules& rules, int (&drawn)[per_call]) const {
    const uint4 four = bits(call, rules);
    const uint32_t words[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const uint64_t product = static_cast<uint64_t>(words[i]) * Count;
      drawn[2 * i] = static_cast<int>(product >> 32);
      drawn[2 * i + 1] = static_cast<int>(__umulhi(static_cast<uint32_t>(product), Count));
    }
  }

  __device__ Draws of_lane(int lane) const {
    return {__shfl_sync(~0u, seed, lane), __shfl_sync(~0u, purpose, lane), __shfl_sync(~0u, step, lane)};
  }
};

/// Stands in for `Draws` where the user gives the indices.
struct GivenDraws {
  const int* all;
  int row;

  template <int Count>
  __device__ void indices(int call, const Rules& /*rules*/, int (&drawn)[Draws::per_call]) const {
    for (int i = 0; i < Draws::per_call; ++i)
      drawn[i] = all[static_cast<long long>(row) * Count + min(call * Draws::per_call + i, Count - 1)];
  }

  __device__ GivenDraws of_lane(int lane) const { return {all, __shfl_sync(~0u, row, lane)}; }
};

}  // namespace tract::track
