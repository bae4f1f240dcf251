// Instructions of GPUs, each with a twin for the CPU and for GPUs that lack it.
#pragma once

#include "keys.cuh"

namespace image::ranks {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900

/// Of each half of the words.
__device__ __forceinline__ uint32_t lower_halves(uint32_t a, uint32_t b) { return __vminu2(a, b); }
__device__ __forceinline__ uint32_t higher_halves(uint32_t a, uint32_t b) { return __vmaxu2(a, b); }

#else

__device__ __forceinline__ uint32_t lower_halves(uint32_t a, uint32_t b) {
  return (lower(a, b) & 0xffff0000) | lower(a & 0xffff, b & 0xffff);
}
__device__ __forceinline__ uint32_t higher_halves(uint32_t a, uint32_t b) {
  return a + b - lower_halves(a, b);
}

#endif

/// A pointer to global memory whose origin the compiler has forgotten. An offset from it then takes one
/// instruction, where the whole sum would take four.
template <class Element>
__device__ __forceinline__ Element* settled(Element* pointer) {
#if KILN_CUDA
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

}  // namespace image::ranks
