summary: Replace zingers in raw frames by the median of their neighbourhood.
description: >
  Put the step before the flat-field correction. Each frame keeps its type, and `threshold: auto` leaves hot pixels to
  that correction. The step reports the replaced pixels as `outliers`, `flat_outliers` and `dark_outliers`.
inputs:
  projections:
    dtype: real
    rank: [3, 4]
    summary: Counts as (angle, row, column), or as (angle, group, row in the group, column) on their way to tomo.bin.
  flats: {dtype: real, rank: [3, 4], optional: true, summary: "Frames with the beam and no sample."}
  darks: {dtype: real, rank: [3, 4], optional: true, summary: Frames without the beam.}
outputs:
  projections: {rank: [3, 4], summary: The projections without their outliers.}
  flats: {rank: [3, 4], optional: true, summary: "The same of the flats; no frames if there were none."}
  darks: {rank: [3, 4], optional: true, summary: "The same of the darks; no frames if there were none."}
params:
  size: {type: int32, default: 3, min: 3, max: 15, summary: The side of the neighbourhood; an odd number.}
  threshold:
    type: [float64, string]
    default: auto
    choices: [auto]
    min: 0
    summary: By how many counts a pixel must exceed the median. `auto` is five times the spread of its neighbourhood.
  sign:
    type: string
    default: bright
    choices: [bright, both]
    summary: With `both`, pixels that lie as far below the median are replaced too.
jobs: [outliers, flat_outliers, dark_outliers]
