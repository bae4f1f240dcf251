// What the kernels share that filter along the last three axes at once.
#pragma once

#include <kiln/device/convert.cuh>

#include "../border.cuh"
#include "geometry.cuh"

using Sample = SAMPLE_TYPE;
using Real = REAL_TYPE;
using Result = RESULT_TYPE;
using Weights = image::Weights<Real>;
using enum image::Axis;
using image::Border;
using image::Box;

constexpr int taps_z = TAPS_Z;
constexpr int taps_y = TAPS_Y;
constexpr int taps_x = TAPS_X;
constexpr bool pads = PADS;  // Whether the border is the constant.
constexpr int tile_y = TILE_Y;
constexpr int tile_x = TILE_X;
constexpr int halo_rows = tile_y + taps_y - 1;
constexpr int halo_columns = tile_x + taps_x - 1;

// The result is the sum or the magnitude of a term for each derived axis. With none, the filter itself
// stands as the term of z.
constexpr int derived = DERIVED;
constexpr bool is_magnitude = MAGNITUDE;
constexpr int odd = ODD;  // The axes along which some term's taps change their sign at the middle.
__device__ constexpr bool has_term(int axis) {
  return derived == 0 ? axis == along_z : (derived >> axis & 1) != 0;
}

/// The weights along one axis. With a constant index, one is an operand that needs no register.
template <image::Axis axis>
struct Filter {
  static constexpr int taps = axis == along_z ? taps_z : axis == along_y ? taps_y : taps_x;
  const Weights& plain;
  /// The derivative. Without derived axes it is the filter reversed, so that one variant serves even and odd
  /// ones.
  const Weights& other;

  __device__ __forceinline__ Real operator()(int term, int tap) const {
    const bool is_derived = derived != 0 && term == axis;
    const Weights& half = is_derived ? other : plain;
    if (2 * tap < taps) return half.of[tap];
    const int twin = taps - 1 - tap;
    if ((odd >> axis & 1) == 0) return half.of[twin];
    return derived == 0 ? other.of[twin] : is_derived ? -other.of[twin] : plain.of[twin];
  }
};

/// A block's part of the results: a tile of (y, x) through a run of planes.
struct Tile {
  long long volume;
  int z, y, x;
  int planes;

  __device__ __forceinline__ explicit Tile(const Box& box) {
    const unsigned across = (box.x.count + tile_x - 1) / tile_x;
    const unsigned down = (box.y.count + tile_y - 1) / tile_y;
    const int run = (box.z.count + gridDim.y - 1) / gridDim.y;
    x = blockIdx.x % across * tile_x;
    y = blockIdx.x / across % down * tile_y;
    volume = blockIdx.x / across / down;
    z = blockIdx.y * run;
    planes = min(run, box.z.count - z);
  }

  /// The planes that it reads.
  [[nodiscard]] __device__ __forceinline__ int steps() const { return planes + taps_z - 1; }
};

/// The input's index for a result's, counted from its first tap; -1 for the constant.
template <int Taps>
__device__ __forceinline__ int source_of(int index, const image::Window& window, Border border) {
  return image::index_within(window.first + index - Taps / 2, window.size, pads ? Border::constant : border);
}
