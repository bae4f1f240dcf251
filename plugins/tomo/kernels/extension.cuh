// How a row of a half-acquisition scan lies in a row of twice its width. Host and kernels include this file.
#pragma once

namespace tomo {

/// The samples fade from full weight to none across the overlap, and zeros continue them beyond that edge.
struct Extension {
  int first;    ///< The place of the detector's column 0 in the wide row.
  int columns;  ///< Of the detector.
  float axis;   ///< In the detector's columns.
  float slope;  ///< One over the overlap, and negative if the overlap is on the right.
};

}  // namespace tomo
