summary: Average the detector's pixels in bins, in the projections and in their flats and darks.
description: >
  Last rows and columns that fill no bin are left out, with a warning, and the axes' spacing grows by the bin. Column
  c becomes (c + 0.5) / factor - 0.5. Binning rows streams along the angles, and along the rows too if tomo.read
  hands them over in groups, with `group_rows`.
inputs:
  projections:
    dtype: real
    rank: [3, 4]
    summary: (angle, row, column), or (angle, group, row in the group, column).
  flats: {dtype: real, rank: [3, 4], optional: true, summary: Frames of the same shape.}
  darks: {dtype: real, rank: [3, 4], optional: true, summary: Frames of the same shape.}
outputs:
  projections: {dtype: float32, rank: 3, summary: "The binned projections, as (angle, row, column)."}
  flats: {dtype: float32, rank: 3, optional: true, summary: The binned flats; no frames if none were given.}
  darks: {dtype: float32, rank: 3, optional: true, summary: The binned darks; no frames if none were given.}
params:
  factor: {type: [int32, list(int32)], default: 2, min: 1, max: 64, unit: pixels, summary: "The side of a bin, or [rows, columns]."}
jobs: [resize_projections, resize_flats, resize_darks]
