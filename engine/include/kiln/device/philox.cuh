// The counter-based generator Philox4x32-10 of Salmon, Moraes, Dror and Shaw (2011).
#pragma once

#if KILN_CUDA
#include <curand_philox4x32_x.h>
#endif

namespace kiln {

/// 128 random bits, the same on every device. Put the user's seed in `key`, and in `counter` what they are
/// drawn for: never a thread's index, or the result would depend on the launch.
__device__ __forceinline__ uint4 philox(uint4 counter, uint2 key) {
#if KILN_CUDA
  return curand_Philox4x32_10(counter, key);
#else
#pragma GCC unroll 10
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t first = 0xD2511F53ull * counter.x;
    const uint64_t second = 0xCD9E8D57ull * counter.z;
    counter = make_uint4(static_cast<uint32_t>(second >> 32) ^ counter.y ^ (key.x + round * 0x9E3779B9u),
                         static_cast<uint32_t>(second),
                         static_cast<uint32_t>(first >> 32) ^ counter.w ^ (key.y + round * 0xBB67AE85u),
                         static_cast<uint32_t>(first));
  }
  return counter;
#endif
}

}  // namespace kiln
