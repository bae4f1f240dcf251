// Erodes a mask of bits. The rows of a bundle are first combined, so that they are shifted only once.
#include "instructions.cuh"
#include "strip.cuh"

using namespace image::ranks;

/// A thread's outputs, and the words that their windows reach into.
constexpr int held_words = width + EXTRA_WORDS;

/// Padded rows are a multiple of four words long.
struct alignas(sizeof(uint32_t) * (width < 4 ? width : 4)) Words {
  uint32_t words[width];
};

/// Moves the bits down by less than a word. With `keeps`, a bit stays set only where it was set before too.
template <bool keeps>
__device__ __forceinline__ void shift(uint32_t (&bits)[held_words], int distance) {
#pragma unroll
  for (int i = 0; i < held_words; ++i) {
    const uint32_t moved = __funnelshift_r(bits[i], bits[lower(i + 1, held_words - 1)], distance);
    bits[i] = keeps ? bits[i] & moved : moved;
  }
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    erode_bits(const uint32_t* __restrict__ words, uint32_t* __restrict__ eroded, Padded padded,
               const Bundle* __restrict__ bundles, int bundle_count, const RowOffsets* __restrict__ offsets) {
  const Strip strip(padded.counts);
  if (strip.count == 0) return;
  const uint32_t* corner = settled(words + offset_in(padded, strip.at));
  uint32_t result[width];
  for (uint32_t& word : result) word = ~0U;
  int next = 0;
  for (int i = 0; i < bundle_count; ++i) {
    const Bundle bundle = bundles[i];
    uint32_t bits[held_words];
    for (uint32_t& word : bits) word = ~0U;
#pragma unroll 2
    for (; next < bundle.end; ++next) {
      const RowOffsets some = offsets[next];
#pragma unroll
      for (const int offset : some.words) {
        const uint32_t* row = corner + offset;
        const Words own = *reinterpret_cast<const Words*>(row);
#pragma unroll
        for (int x = 0; x < held_words; ++x) bits[x] &= x < width ? own.words[x % width] : row[x];
      }
    }
    for (int rest = bundle.start; rest > 0; rest -= mask_word_bits - 1)
      shift<false>(bits, lower(rest, mask_word_bits - 1));
    for (int covered = 1, step; covered < bundle.length; covered += step)
      shift<true>(bits, step = lower(lower(covered, bundle.length - covered), mask_word_bits - 1));
#pragma unroll
    for (int x = 0; x < width; ++x) result[x] &= bits[x];
  }
#pragma unroll
  for (int x = 0; x < width; ++x) {
    if (x < strip.count) eroded[strip.packed_offset(padded.counts) + x] = result[x];
  }
}
