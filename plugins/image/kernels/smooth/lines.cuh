// What the kernels share that filter along one axis with any number of taps. A block takes a stretch of 32
// lines. One variant serves all of a step's passes: the first reads samples, the last writes results, and the
// arrays between them hold reals.
#pragma once

#include <kiln/device/convert.cuh>

#include "../border.cuh"
#include "geometry.cuh"

using Sample = SAMPLE_TYPE;
using Real = REAL_TYPE;
using Result = RESULT_TYPE;
using image::Border;
using image::Lines;

constexpr int lanes = 32;
constexpr int tap_batch = 128;  // The taps for which items are staged at once.

/// A block's part of the results.
template <int Stretch>
struct Bundle {
  long long first_line;
  int first_item;

  // Blocks that read the same items run at about the same time.
  __device__ __forceinline__ explicit Bundle(const Lines& lines) {
    const unsigned stretches = (lines.along.count + Stretch - 1) / Stretch;
    first_line = static_cast<long long>(blockIdx.x / stretches) * lanes;
    first_item = blockIdx.x % stretches * Stretch;
  }

  /// Where a lane's line starts in an array whose lines have this length. Spare lanes repeat the last line.
  __device__ __forceinline__ long long start(const Lines& lines, int lane, int length) const {
    const long long line = min(first_line + lane, lines.count - 1);
    return line + line / lines.stride * lines.stride * (length - 1);
  }

  /// The offset in its line of an item, counted from the first result's first tap; negative for the constant.
  __device__ __forceinline__ long long source(const Lines& lines, int item, int taps, Border border) const {
    const int index = lines.along.first + first_item + item - taps / 2;
    return image::index_within(index, lines.along.size, border) * lines.stride;
  }
};
