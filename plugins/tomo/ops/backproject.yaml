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
jobs: [slice_peaks, stage, backproject, mask]
