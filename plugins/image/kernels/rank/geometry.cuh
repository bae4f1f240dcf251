// What the host tells the kernels of the rank filters. Host code includes this file too.
#pragma once

#include "../border.cuh"

namespace image::ranks {

/// Every image is taken to have this many axes; leading ones of length 1 make up the number.
constexpr int axis_count = 4;

/// One axis of a launch. Indices count in the whole image, and strides in elements.
struct Extent {
  long long size;
  long long in_begin, in_count, in_stride;
  long long out_begin, out_count, out_stride;
  long long before;  ///< How far a window starts before its output.
};

struct Rule {
  double cval;
  Border border;
  bool descending;  ///< Ranks count from the largest sample.
};

/// Neighbours along the last axis that belong to a footprint. `start` counts from the window's corner.
struct Run {
  int start[axis_count];
  int length;
};

constexpr int mask_word_bits = 32;

/// Where some rows of a footprint lie in a mask of bits.
struct alignas(16) RowOffsets {
  static constexpr int count = 4;
  int words[count];
};

/// The rows of a footprint that hold the same columns.
struct Bundle {
  int start, length;
  int end;  ///< Of its `RowOffsets`, which follow those of the bundle before.
};

/// A packed output, and the strides of a copy of the input that holds all of its windows.
struct Padded {
  long long counts[axis_count];
  long long strides[axis_count];
};

}  // namespace image::ranks
