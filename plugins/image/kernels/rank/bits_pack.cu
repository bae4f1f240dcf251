// Copies a mask as bits, with the border around it. For a dilation they are inverted.
#include "strip.cuh"

using namespace image::ranks;

constexpr int line_bytes = sizeof(uint4);

/// A bit for each byte that is not zero. The product gathers the bytes' top bits.
__device__ __forceinline__ uint32_t marks_of(uint32_t bytes) {
  return ((((bytes & 0x7f7f7f7f) + 0x7f7f7f7f) | bytes) & 0x80808080) * 0x00204081 >> 28;
}

/// Of the 32 samples from `at` on, which need not be aligned. Those outside the array give any bit.
__device__ __forceinline__ uint32_t marks_from(const Key* samples, Index count, Index at) {
  const int skipped = (reinterpret_cast<uintptr_t>(samples) + at) % line_bytes;
  uint64_t marks = 0;
  if (at >= skipped && at - skipped + 3 * line_bytes <= count) {
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      const uint4 line = __ldg(reinterpret_cast<const uint4*>(samples + (at - skipped)) + i);
      marks |=
          uint64_t{marks_of(line.x) | marks_of(line.y) << 4 | marks_of(line.z) << 8 | marks_of(line.w) << 12}
          << line_bytes * i;
    }
    return marks >> skipped;
  }
  for (Index i = higher<Index>(at, 0); i < lower<Index>(at + mask_word_bits, count); ++i)
    marks |= uint64_t{samples[i] != 0} << (i - at);
  return marks;
}

__device__ __forceinline__ uint32_t first_bits(Index count) {
  return (uint64_t{1} << higher<Index>(lower<Index>(count, mask_word_bits), 0)) - 1;
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    pack_bits(const Key* __restrict__ samples, uint32_t* __restrict__ words, Extent items, Extent planes,
              Extent rows, Extent columns, Rule rule, long long row_words) {
  const long long sizes[] = {items.out_count, planes.out_count, rows.out_count, row_words};
  const Strip strip(sizes);
  if (strip.count == 0) return;
  const Index row = joined(
      joined(offset_along(items, strip.at[0], rule.border), offset_along(planes, strip.at[1], rule.border)),
      offset_along(rows, strip.at[2], rule.border));
  const uint32_t cval = rule.cval > 0 ? ~0U : 0;
  for (int x = 0; x < strip.count; ++x) {
    const Index step = (strip.at[3] + x) * mask_word_bits;
    const Index first = Index(columns.out_begin - columns.before - columns.in_begin) + step;
    const uint32_t held = row < 0 ? 0 : first_bits(Index(columns.in_count) - first) & ~first_bits(-first);
    uint32_t word = cval & ~held;
    if (held != 0) word |= marks_from(samples, items.in_count * items.in_stride, row + first) & held;
    if (row >= 0 && rule.border != image::Border::constant) {
      for (uint32_t rest = first_bits(Index(columns.out_count) - step) & ~held; rest != 0; rest &= rest - 1) {
        const int bit = __ffs(rest) - 1;
        const bool is_set = samples[row + offset_along(columns, step + bit, rule.border)] != 0;
        word = (word & ~(1U << bit)) | uint32_t{is_set} << bit;
      }
    }
    words[strip.packed_offset(sizes) + x] = rule.descending ? ~word : word;
  }
}
