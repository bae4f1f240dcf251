// The record that the host code of tomo.outliers shares with its kernel.
#pragma once

namespace tomo {

/// A stack of frames, of which the input may hold more rows than the output.
struct OutlierFrames {
  int height;  ///< Of a whole frame.
  int columns;
  int first_input_row;
  int input_rows;
  int first_row;  ///< Of the output.
  int rows;
  /// Only these frames and rows of the output add to the count.
  int counted_frame_begin;
  int counted_frame_end;
  int counted_row_begin;
  int counted_row_end;
};

}  // namespace tomo
