summary: Back-project filtered rows into slices, with the rotation axis in the middle of each.
description: >
  Rows are interpolated linearly and continue as zero off the detector. Samples that are not finite count as zero,
  and are reported in `unusable_samples`.
include: [shared/backprojection.yaml]
inputs:
  sinogram: {dtype: float32, rank: 3, summary: "Filtered rows as (angle, row, column), with their angles."}
  center: {dtype: float64, rank: [0, 1], memory: host, summary: "From tomo.center: one centre, or one a row."}
outputs:
  volume: {dtype: float32, rank: 3, summary: "The slices, as (slice, row, column)."}
params:
  size: {type: int32, min: 1, max: 32768, optional: true, unit: pixels, summary: The side of a slice; the detector's width if unset.}
jobs: [slice_peaks, stage, backproject, mask]
