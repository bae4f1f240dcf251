// The threads that make one individual: part of a warp, a warp or a block. Each warp of a block repeats the
// draws, which spares it all barriers but those of the last sum.
#pragma once

#include "crew.cuh"

namespace genetics::simulate {

struct Team {
  static constexpr int threads = TEAM;
  static constexpr int lanes = threads < 32 ? threads : 32;
  static_assert(threads <= 32 || threads == block_threads);

  __device__ static int rank() { return threadIdx.x % threads; }
  __device__ static int lane() { return threadIdx.x % lanes; }

  __device__ static void sync() {
    if constexpr (threads > 32) __syncthreads();
    if constexpr (threads > 1 && threads <= 32) __syncwarp(members());
  }

  template <class Type>
  __device__ static Type of_lane(Type value, int source) {
    if constexpr (lanes == 1) return value;
    return __shfl_sync(members(), value, source, lanes);
  }

  /// The lowest lane for which `holds`, or -1.
  __device__ static int first_lane(bool holds) {
    if constexpr (lanes == 1) return holds ? 0 : -1;
    return __ffs((__ballot_sync(members(), holds) & members()) >> first_member()) - 1;
  }

  /// Over this lane and those below it.
  __device__ static int64_t running_sum(int64_t value) {
#pragma unroll
    for (int distance = 1; distance < lanes; distance *= 2) {
      const int64_t earlier = __shfl_up_sync(members(), value, distance, lanes);
      if (lane() >= distance) value += earlier;
    }
    return value;
  }

  __device__ static int64_t sum(int64_t value) {
    if constexpr (threads > 32) return block_sum(value);
#pragma unroll
    for (int distance = lanes / 2; distance > 0; distance /= 2)
      value += __shfl_xor_sync(members(), value, distance);
    return value;
  }

 private:
  __device__ static int first_member() { return threadIdx.x % 32 / lanes * lanes; }
  __device__ static unsigned members() { return whole_warp >> (32 - lanes) << first_member(); }
};

}  // namespace genetics::simulate
