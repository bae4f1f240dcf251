// Host code includes this file too.
#pragma once

namespace image {

/// The lines of which a thread makes one element.
constexpr int resampled_lines = 4;

/// The tables begin at the slab's first element along the axis.
struct ResamplePass {
  const int* firsts;
  const int* lengths;
  const void*
      weights;  ///< Rows of `table_size`: what the constant border adds, then each band's weights in turn.
  long long table_size;
  long long outer, size, inner;  ///< The target's shape.
  int held_first, held_size;     ///< The part of the axis that the source holds.
};

}  // namespace image
