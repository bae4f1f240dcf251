// What the kernels of image.regions share with its host code.
#pragma once

#include "../measure/moments.cuh"

namespace image::regions {

using Number = unsigned long long;

/// An entry of the hash table of a chunk's labels; 0 is free.
struct alignas(16) Entry {
  Number label;
  unsigned row;  ///< Of the label's `Region`.
  int level;     ///< Of its moments, which is settled before any are added.
};

struct Index {
  Entry* entries;
  unsigned* count;  ///< Beyond half of the entries, the table has overflowed.
  int bits;         ///< There are 2 to this power entries.
};

/// What is known of a label in a chunk. Every member is a sum or a maximum, and so starts as zero.
struct Region {
  Number label = 0;
  Number size = 0;
  Number index_sums[3] = {};
  unsigned inverted_begin[3] = {};
  unsigned end[3] = {};
  /// Doubles as integers of the same order. All bits set stands for NaN, which so prevails.
  Number inverted_least = 0;
  Number greatest = 0;
  measure::Moments<long long> moments;
};

/// Consecutive planes. Those of a 2-D image have one row.
struct Extent {
  int planes;
  int rows;
  int columns;
};

}  // namespace image::regions
