summary: Correct projections by the mean flat and dark, and take the negative logarithm.
description: >
  T = (I - D) / (F - D), and the result is -ln(max(T, 1e-6)). It is always finite: dead pixels and samples that are
  not finite are interpolated along their detector row. The step reports `dead_pixels`, `non_finite_references`,
  `non_finite_samples` and `floored_samples`, and warns of each that is not zero.
inputs:
  projections:
    dtype: real
    rank: 3
    summary: Counts as (angle, row, column).
  flats:
    dtype: real
    rank: 3
    summary: Frames with the beam and no sample, as (frame, row, column).
  darks:
    dtype: real
    rank: 3
    optional: true
    summary: Frames without the beam. With none, the dark level is zero.
outputs:
  corrected: {dtype: float32, rank: 3, summary: "Attenuation, or transmission, as (angle, row, column)."}
params:
  log: {type: bool, default: true, summary: "Give the attenuation -ln T; false gives the transmission T."}
  clip: {type: bool, default: false, summary: "Limit T to 1, which biases the noise in air."}
jobs: [flat_means, normalize]
