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

  /// To global memory. NVRTC often splits a plain assignment into one store for each element.
  __device__ void store(Type* address) const {
    if constexpr (KILN_CUDA && sizeof values >= 16) {
      store_as<uint4>(address);
    } else if constexpr (KILN_CUDA && sizeof values == 8) {
      store_as<uint2>(address);
    } else if constexpr (KILN_CUDA && sizeof values == 4) {
      store_as<unsigned>(address);
    } else {
      *reinterpret_cast<Packed*>(address) = *this;
    }
  }

 private:
  template <class Word>
  __device__ void store_as(Type* address) const {
    Word words[sizeof values / sizeof(Word)];
    memcpy(words, values, sizeof values);
#pragma unroll
    for (unsigned i = 0; i < sizeof values / sizeof(Word); ++i)
      __stwb(reinterpret_cast<Word*>(address) + i, words[i]);
  }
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
