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
