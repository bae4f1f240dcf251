summary: Reconstruct one row about each of a run of centres, to choose among them by eye.
description: >
  It takes the inputs and parameters of tomo.fbp, and earlier steps produce only that row. The step reports `centers`
  and, with a contact sheet, its `window`.
inputs:
  sinogram:
    dtype: [uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32, float64]
    rank: 3
    summary: Attenuation in float32 or, with `flats`, counts, as (angle, row, column), with its angles.
  center: {dtype: float64, rank: 0, memory: host, optional: true, summary: From tomo.center; the middle of the sweep.}
  flats:
    dtype: [uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32, float64]
    rank: 3
    optional: true
    summary: Frames with the beam and no sample, as (frame, row, column).
  darks:
    dtype: [uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32, float64]
    rank: 3
    optional: true
    summary: Frames without the beam. With none, the dark level is zero.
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
  sheet_path: {type: output_path, optional: true, summary: "A PNG contact sheet of all slices, each under its centre."}
  tile: {type: int32, default: 640, min: 16, max: 4096, unit: pixels, summary: Larger slices are shrunk to fit this on the sheet.}
  window:
    type: list(float64)
    optional: true
    summary: The values [low, high] that the sheet shows as black and white; the percentiles 0.5 and 99.5 if unset.
  half_acquisition:
    type: bool
    optional: true
    summary: The scan is a full turn about an axis near either edge. If unset, as the tomo.center step says.
  size:
    type: int32
    min: 1
    max: 32768
    optional: true
    unit: pixels
    summary: >-
      The side of a slice; if unset, the detector's width. For half-acquisition it is the field about a given centre, or
      the widest that a search could find.
  weighting:
    type: string
    optional: true
    choices: [uniform, gaps, covered]
    summary: >-
      All angles count alike; or each by half the gap between its neighbours; or the same, with a missing wedge shared
      among all. If unset they count alike, with a warning if they are uneven.
  mask:
    type: [bool, float64]
    default: false
    summary: Keep only a circle about the axis. `true` is the largest that a slice holds, and a number a fraction of its radius.
  mask_value: {type: float32, choices: [nan], default: 0, summary: The value outside the circle.}
  filter:
    type: string
    default: ramp
    choices: [ramp, shepp-logan, shepp_logan, cosine, hamming, hann]
    summary: The window on the ramp, from the sharpest to the smoothest.
  padding:
    type: string
    default: edge
    choices: [edge, zero]
    summary: What continues a row beyond the detector.
jobs: [flat_means, normalize, filter_pack, filter_multiply, filter_unpack, stage, backproject, mask]
