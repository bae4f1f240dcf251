// CUDA's built-ins for the system C++ compiler. No standard header is included: <cmath> alone would triple
// the time that a small kernel takes to compile.
#pragma once

#define __host__
#define __device__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __global__ __forceinline__
#define __align__(bytes) __attribute__((aligned(bytes)))
// A system thread runs one block at a time.
#define __shared__ thread_local

#ifdef __clang__
// Clang would move accesses through such pointers across barriers.
#define __restrict__
#define __restrict
#else
#define __builtin_assume(condition) ((condition) ? void() : __builtin_unreachable())
#endif

// Keeps glibc from declaring int64_t again as another type, should a kernel include a system header.
#define _BITS_STDINT_INTN_H 1
#define _BITS_STDINT_UINTN_H 1
#define NULL __null

using size_t = __SIZE_TYPE__;
using ptrdiff_t = __PTRDIFF_TYPE__;
using intptr_t = __INTPTR_TYPE__;
using uintptr_t = __UINTPTR_TYPE__;

extern "C" {
int printf(const char* format, ...);
void* memcpy(void* to, const void* from, size_t bytes) noexcept;
void* memset(void* to, int byte, size_t bytes) noexcept;
void* malloc(size_t bytes) noexcept;
void free(void* memory) noexcept;
}

// Each builds on those before it.
// clang-format off
#include <kiln/device/cpu/abi.cuh>
#include <kiln/device/cpu/vectors.cuh>
#include <kiln/device/cpu/threads.cuh>
#include <kiln/device/cpu/integers.cuh>
#include <kiln/device/cpu/math.cuh>
#include <kiln/device/cpu/rounding.cuh>
#include <kiln/device/cpu/warp.cuh>
#include <kiln/device/cpu/memory.cuh>
#include <kiln/device/cpu/texture.cuh>
// clang-format on
