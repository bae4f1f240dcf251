// Neighbouring elements that move in one instruction.
#pragma once

namespace image {

template <class Type, int count>
struct alignas(sizeof(Type) * count < 16 ? sizeof(Type) * count : 16) Packed {
  Type values[count];

  __device__ static bool can_start_at(const Type* address) {
    return reinterpret_cast<uintptr_t>(address) % alignof(Packed) == 0;
  }
  __device__ static Packed load(const Type* address) { return *reinterpret_cast<const Packed*>(address); }
  __device__ void store(Type* address) const { *reinterpret_cast<Packed*>(address) = *this; }
};

/// Takes the fastest coordinate off a flat index.
template <class Index>
__device__ __forceinline__ int64_t split_off(Index& index, int64_t size) {
  const Index rest = index / static_cast<Index>(size);
  const Index coordinate = index - rest * static_cast<Index>(size);
  index = rest;
  return static_cast<int64_t>(coordinate);
}

}  // namespace image
