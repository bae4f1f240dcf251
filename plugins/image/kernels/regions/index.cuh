#pragma once

#include "../measure/digits.cuh"
#include "records.cuh"

namespace image::regions {

using Label = LABELS_T;
using Element = IMAGE_T;
constexpr bool has_image = HAS_IMAGE;

/// 0 for the background.
template <class Value>
__device__ __forceinline__ Number label_of(Value value) {
  return value > 0 ? kiln::convert<Number>(value) : 0;
}

__device__ __forceinline__ unsigned hash(Number label, int bits) {
  return static_cast<unsigned>(label * 0x9e3779b97f4a7c15 >> (64 - bits));
}

__device__ __forceinline__ unsigned next_slot(unsigned slot, int bits) {
  return (slot + 1) & (~0U >> (32 - bits));
}

/// Of a label that is in the table.
__device__ __forceinline__ Entry look_up(const Index& index, Number label) {
  for (unsigned slot = hash(label, index.bits);; slot = next_slot(slot, index.bits)) {
    const Entry entry = index.entries[slot];
    if (entry.label == label) return entry;
  }
}

}  // namespace image::regions
