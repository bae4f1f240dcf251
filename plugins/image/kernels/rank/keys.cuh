// Samples of any type as unsigned integers in the same order, and where to find them.
#pragma once

#include <kiln/device/convert.cuh>

#include "geometry.cuh"

namespace image::ranks {

using Sample = SAMPLE_TYPE;
using Key = KEY_TYPE;      ///< As wide as a sample. Kernels load and store samples as this type too.
using Index = INDEX_TYPE;  ///< Wide enough for any offset.

constexpr int key_bits = 8 * sizeof(Key);
constexpr Key last_key = ~Key{0};

template <class Value>
__device__ __forceinline__ Value lower(Value a, Value b) {
  return a < b ? a : b;
}
template <class Value>
__device__ __forceinline__ Value higher(Value a, Value b) {
  return a < b ? b : a;
}
__device__ __forceinline__ Index pieces(Index count, Index piece) { return (count + piece - 1) / piece; }

/// One to one, so that a result has the very bits of a sample. Every NaN comes after infinity.
class Keys {
 public:
  __device__ explicit Keys(const Rule& rule) : flip_(rule.descending ? last_key : 0) {}

  __device__ Key key_of(Key bits) const {
    if constexpr (fraction_bits == 0) return bits ^ (zero ^ flip_);
    // The subtraction wraps the NaNs that have a sign around to the top.
    return Key((bits ^ (spread_sign(bits) | sign)) - negative_nans) ^ flip_;
  }
  __device__ Key bits_of(Key key) const {
    if constexpr (fraction_bits == 0) return key ^ (zero ^ flip_);
    const Key ordered = (key ^ flip_) + negative_nans;
    return ordered ^ (~spread_sign(ordered) | sign);
  }

 private:
  static constexpr int fraction_bits = FRACTION_BITS;
  static constexpr Key sign = Key{1} << (key_bits - 1);
  static constexpr Key zero = IS_SIGNED ? sign : 0;
  static constexpr Key negative_nans = (Key{1} << fraction_bits) - 1;

  __device__ static Key spread_sign(Key bits) { return Key{0} - (bits >> (key_bits - 1)); }

  Key flip_;
};

__device__ __forceinline__ Key bits_of_cval(const Rule& rule) {
  return __builtin_bit_cast(Key, kiln::convert<Sample>(rule.cval));
}

/// The input's offset for the place `step` past the start of the first output's window; -1 for `cval`.
/// A tile that overhangs the outputs may ask for what the slab lacks, and gets something that it has.
__device__ __forceinline__ Index offset_along(const Extent& axis, Index step, Border border) {
  const Index index = index_within<Index>(Index(axis.out_begin - axis.before) + step, axis.size, border);
  if (index < 0) return -1;
  return lower<Index>(higher<Index>(index - Index(axis.in_begin), 0), axis.in_count - 1) *
         Index(axis.in_stride);
}

__device__ __forceinline__ Index joined(Index offset, Index other) {
  return (offset | other) < 0 ? -1 : offset + other;
}

}  // namespace image::ranks
