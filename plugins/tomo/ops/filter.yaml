summary: Convolve each row of a sinogram with the ramp filter, optionally windowed.
description: >
  Rows are padded on both sides to the smallest power of two that is at least twice their length. Samples that are
  not finite are interpolated from their neighbours first, and counted in `non_finite_samples`. With `flats`, the
  step first does what tomo.flat_field does, and reports its counts.
inputs:
  sinogram:
    dtype: [uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32, float64]
    rank: 3
    summary: Attenuation in float32 or, with `flats`, counts, as (angle, row, column).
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
  filtered: {dtype: float32, rank: 3, summary: "The filtered rows, ready for back projection."}
params:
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
jobs: [filter_pack, filter_multiply, filter_unpack, flat_means, normalize]
