// What the kernels share that filter along the last three axes at once. A block takes a tile of (y, x)
// through a run of planes.
#pragma once

#include <kiln/device/convert.cuh>

#include "../border.cuh"
#include "geometry.cuh"

using Sample = SAMPLE_TYPE;
using Real = REAL_TYPE;
using Result = RESULT_TYPE;
using Weights = image::Weights<Real>;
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

/// The weights along one axis. With a constant index, one is an operand that needs no register.
struct Filter {
  const Weights& head;
  const Weights& tail;

  __device__ __forceinline__ Real operator[](int tap) const {
    return tap < Weights::capacity ? head.of[tap] : tail.of[tap - Weights::capacity];
  }
};

/// A block's part of the results.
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
};

/// The input's index for a result's, counted from its first tap; -1 for the constant.
template <int Taps>
__device__ __forceinline__ int source_of(int index, const image::Window& window, Border border) {
  return image::index_within(window.first + index - Taps / 2, window.size, pads ? Border::constant : border);
}
