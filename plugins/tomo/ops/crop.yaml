summary: Keep a window of the detector, in the projections and in their flats and darks.
description: >
  Cropping columns streams along the rows or the angles, and cropping rows along the angles alone. The `rows` and
  `columns` of tomo.read do the same without reading the rest, and stream either way.
inputs:
  projections:
    dtype: real
    rank: 3
    summary: (angle, row, column).
  flats: {dtype: real, rank: 3, optional: true, summary: "(frame, row, column)."}
  darks: {dtype: real, rank: 3, optional: true, summary: "(frame, row, column)."}
outputs:
  projections: {rank: 3, summary: "The window of the projections, in their type."}
  flats: {rank: 3, optional: true, summary: That of the flats; no frames if none were given.}
  darks: {rank: 3, optional: true, summary: That of the darks; no frames if none were given.}
params:
  rows: {type: list(int64), optional: true, summary: "[first, end]: keep the rows from first up to, but without, end."}
  columns: {type: list(int64), optional: true, summary: "[first, end] of the columns to keep."}
jobs: [resize_projections, resize_flats, resize_darks]
