#pragma once

/// Four neighbours along x, which one instruction loads or stores.
template <class Type>
struct alignas(sizeof(Type) < 4 ? 4 * sizeof(Type) : 16) Quad {
  Type of[4];
};

/// Whether every row of an array starts at a whole quad.
__device__ __forceinline__ bool has_aligned_rows(const void* array, int width) {
  return width % 4 == 0 && reinterpret_cast<uintptr_t>(array) % 16 == 0;
}
