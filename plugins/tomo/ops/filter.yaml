summary: Convolve each row of a sinogram with the ramp filter, optionally windowed.
description: >
  Rows are padded on both sides to the smallest power of two that is at least twice their length. Samples that are
  not finite are interpolated from their neighbours first, and counted in `non_finite_samples`.
inputs:
  sinogram: {dtype: float32, rank: 3, summary: "Attenuation as (angle, row, column)."}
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
jobs: [filter_pack, filter_multiply, filter_unpack]
