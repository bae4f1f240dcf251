// Host code includes this file too.
#pragma once

namespace image {

/// The lines of which a thread makes one element.
constexpr int resampled_lines = 4;
/// The width of the result's tiles, where several axes are resized at once.
constexpr int resampled_columns = 64;

/// An inner axis this long has work for the lanes of a warp. Along a shorter one they share their loads
/// already.
constexpr int least_spread = 32;

/// Where a thread's lines lie.
enum class LineLayout {
  packed,   ///< Side by side, and aligned.
  spread,   ///< Evenly over the inner axis.
  stacked,  ///< Side by side on the outer axis, for a short inner one.
};

/// The tables begin at the slab's first element along the axis.
struct ResamplePass {
  const int* firsts;
  const int* lengths;
  /// Rows of `table_size`: what the constant border adds, then each band's weights in turn, and zeros.
  const void* weights;
  long long table_size;
  long long outer, size, inner;  ///< The target's shape.
  int held_first, held_size;     ///< The part of the axis that the source holds.
};

}  // namespace image
