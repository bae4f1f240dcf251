summary: Reconstruct one row about each of a run of centres, to choose among them by eye.
description: >
  It takes the inputs and parameters of tomo.fbp, and earlier steps produce only that row. The step reports `centers`
  and, with a contact sheet, its `window`.
include: [shared/references.yaml, shared/geometry.yaml, shared/backprojection.yaml, shared/filter.yaml]
inputs:
  sinogram:
    dtype: real
    rank: 3
    summary: Attenuation in float32 or, with `flats`, counts, as (angle, row, column), with its angles.
  center: {dtype: float64, rank: 0, memory: host, optional: true, summary: From tomo.center; the middle of the sweep.}
outputs:
  slices: {dtype: float32, rank: 3, summary: "One slice for each centre, as (center, row, column)."}
params:
  row: {type: int64, optional: true, min: 0, summary: The row to reconstruct; the middle one if unset.}
  range: {type: list(float64), optional: true, unit: pixels, summary: The first and the last centre.}
  reach:
    type: float64
    default: 6
    min: 0
    unit: pixels
    summary: Without `range`, how far to go on either side of the input `center`, or else of the detector's middle.
  step: {type: float64, default: 0.5, min: 0.01, unit: pixels, summary: The distance between centres.}
  sheet_path: {type: output_path, endings: [.png], optional: true, summary: "A PNG contact sheet of all slices, each under its centre."}
  tile: {type: int32, default: 640, min: 16, max: 4096, unit: pixels, summary: Larger slices are shrunk to fit this on the sheet.}
  window:
    type: list(float64)
    optional: true
    summary: The values [low, high] that the sheet shows as black and white; the percentiles 0.5 and 99.5 if unset.
jobs: [flat_means, normalize, filter_pack, filter_multiply, filter_unpack, stage, backproject, mask]
