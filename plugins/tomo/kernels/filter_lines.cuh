// How the filter lays a sinogram out for its transforms.
#pragma once

namespace tomo {

/// One complex line: two successive angles of one detector row, as its real and imaginary parts.
struct AnglePair {
  long long row;
  long long real;       ///< Offset into the packed (angle, row, column) block.
  long long imaginary;  ///< Equal to `real` where an odd last angle has no partner.

  __device__ AnglePair(long long line, long long angles, long long rows, int columns) {
    const long long angle = line / rows * 2;
    row = line % rows;
    real = (angle * rows + row) * columns;
    imaginary = angle + 1 < angles ? real + rows * columns : real;
  }
  __device__ bool has_partner() const { return imaginary != real; }
};

}  // namespace tomo
