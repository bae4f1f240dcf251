summary: Filtered back projection, from attenuation or raw counts to slices in attenuation per pixel.
description: >
  It does the work of tomo.filter and tomo.backproject in one step. With `flats`, it first does what
  tomo.flat_field does, and reports its counts.
inputs:
  sinogram:
    dtype: [uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32, float64]
    rank: 3
    summary: Attenuation in float32 or, with `flats`, counts, as (angle, row, column), with its angles.
  center: {dtype: float64, rank: [0, 1], memory: host, summary: "From tomo.center: one centre, or one a row."}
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
  volume: {dtype: float32, rank: 3, summary: "The slices, as (slice, row, column)."}
params:
  size: {type: int32, min: 1, max: 32768, optional: true, unit: pixels, summary: The side of a slice; the detector's width if unset.}
  weighting:
    type: string
    default: uniform
    choices: [uniform, gaps]
    summary: Each angle counts pi over their number, or half the gap between its neighbours modulo 180 degrees.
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
jobs: [flat_means, normalize, filter_pack, filter_multiply, filter_unpack, stage, backproject]
