// How a field holds its times during a solve.
//
// A time is never negative, so its sign bit is free to mark a node as held: a source, or as -inf a wall. A
// held node compares below every candidate, and needs no test of its own.
#pragma once

#include "records.cuh"

namespace eikonal {

using Real = REAL;
constexpr bool is_single = sizeof(Real) == 4;
constexpr Real unreached = INFINITY;
constexpr Real wall = -INFINITY;
/// Beside a source, neighbours whose speeds differ by more than this factor are not on one smooth slope.
constexpr Real jump_ratio = 1.25;

__device__ __forceinline__ bool is_held(Real time) { return signbit(time); }

/// 32 bits that sort as the magnitudes do, for warp reductions and atomics. A double loses its low half.
__device__ __forceinline__ unsigned key_of(float time) { return __float_as_uint(fabsf(time)); }
__device__ __forceinline__ unsigned key_of(double time) { return __double2hiint(fabs(time)); }
constexpr unsigned never = ~0U;

/// The smallest time with this key.
__device__ __forceinline__ Real time_of(unsigned key) {
  if constexpr (is_single) return __uint_as_float(key);
  return __hiloint2double(static_cast<int>(key), 0);
}

/// Three coordinates or sizes, the slowest axis first.
struct Index {
  int along[3];

  __device__ constexpr int& operator[](int axis) { return along[axis]; }
  __device__ constexpr int operator[](int axis) const { return along[axis]; }
  __device__ constexpr Index operator+(Index other) const {
    return {along[0] + other[0], along[1] + other[1], along[2] + other[2]};
  }
  __device__ constexpr Index with(int axis, int value) const {
    Index changed = *this;
    changed[axis] = value;
    return changed;
  }
  __device__ constexpr Index moved(int axis, int steps) const { return with(axis, along[axis] + steps); }
};

__device__ __forceinline__ Index index_of(const int (&values)[3]) {
  return {values[0], values[1], values[2]};
}

__device__ __forceinline__ bool contains(const Grid& grid, Index node) {
  return static_cast<unsigned>(node[0]) < static_cast<unsigned>(grid.size[0]) &&
         static_cast<unsigned>(node[1]) < static_cast<unsigned>(grid.size[1]) &&
         static_cast<unsigned>(node[2]) < static_cast<unsigned>(grid.size[2]);
}

__device__ __forceinline__ long long offset_of(const Grid& grid, Index node) {
  return node[0] * (static_cast<long long>(grid.size[1]) * grid.size[2]) +
         static_cast<long long>(node[1]) * grid.size[2] + node[2];
}

__device__ __forceinline__ Index node_at(const Grid& grid, long long offset) {
  const long long row = offset / grid.size[2];
  return {static_cast<int>(row / grid.size[1]), static_cast<int>(row % grid.size[1]),
          static_cast<int>(offset % grid.size[2])};
}

}  // namespace eikonal
