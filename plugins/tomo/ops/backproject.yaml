summary: Back-project filtered rows into slices, with the rotation axis in the middle of each.
description: >
  Rows are interpolated linearly and continue as zero off the detector. Samples that are not finite count as zero,
  and are reported in `unusable_samples`.
inputs:
  sinogram: {dtype: float32, rank: 3, summary: "Filtered rows as (angle, row, column), with their angles."}
  center: {dtype: float64, rank: [0, 1], memory: host, summary: "From tomo.center: one centre, or one a row."}
outputs:
  volume: {dtype: float32, rank: 3, summary: "The slices, as (slice, row, column)."}
params:
  size: {type: int32, min: 1, max: 32768, optional: true, unit: pixels, summary: The side of a slice; the detector's width if unset.}
  weighting:
    type: string
    default: uniform
    choices: [uniform, gaps]
    summary: Each angle counts pi over their number, or half the gap between its neighbours modulo 180 degrees.
jobs: [slice_peaks, stage, backproject]
