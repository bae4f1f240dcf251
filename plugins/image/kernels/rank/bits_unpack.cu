// Turns rows of bits back into bools. A thread's bools are aligned in memory, and so may lie in several rows.
#include "keys.cuh"

using namespace image::ranks;

constexpr int line_bytes = sizeof(uint4);

__device__ __forceinline__ uint32_t bytes_of(uint32_t bits) { return (bits & 15) * 0x00204081 & 0x01010101; }

extern "C" __global__ void __launch_bounds__(BLOCK)
    unpack_bits(const uint32_t* __restrict__ words, Key* __restrict__ results, long long count,
                long long columns, Rule rule) {
  const Index first = (Index(blockIdx.x) * BLOCK + threadIdx.x) * line_bytes;
  if (first >= Index(count)) return;
  const int length = lower<Index>(Index(count) - first, line_bytes);
  Index column = first % Index(columns);
  const uint32_t* row = words + first / Index(columns) * pieces(columns, mask_word_bits);
  uint32_t bits = 0;
  for (int done = 0; done < length; column = 0, row += pieces(columns, mask_word_bits)) {
    const int taken = lower<Index>(Index(columns) - column, length - done);
    const uint32_t low = row[column / mask_word_bits], high = row[(column + taken - 1) / mask_word_bits];
    bits |= (__funnelshift_r(low, high, column % mask_word_bits) & ((1U << taken) - 1)) << done;
    done += taken;
  }
  if (rule.descending) bits = ~bits;
  if (length == line_bytes && reinterpret_cast<uintptr_t>(results) % line_bytes == 0) {
    *reinterpret_cast<uint4*>(results + first) =
        make_uint4(bytes_of(bits), bytes_of(bits >> 4), bytes_of(bits >> 8), bytes_of(bits >> 12));
    return;
  }
  for (int i = 0; i < length; ++i) results[first + i] = bits >> i & 1;
}
