summary: Filtered back projection, from attenuation or raw counts to slices in attenuation per pixel.
description: >
  It does the work of tomo.filter and tomo.backproject in one step. With `flats`, it first does what
  tomo.flat_field does, and reports its counts.
include: [shared/references.yaml, shared/geometry.yaml, shared/backprojection.yaml, shared/filter.yaml]
inputs:
  sinogram:
    dtype: real
    rank: 3
    summary: Attenuation in float32 or, with `flats`, counts, as (angle, row, column), with its angles.
  center: {dtype: float64, rank: [0, 1], memory: host, summary: "From tomo.center: one centre, or one a row."}
outputs:
  volume: {dtype: float32, rank: 3, summary: "The slices, as (slice, row, column)."}
jobs: [flat_means, normalize, filter_pack, filter_multiply, filter_unpack, stage, backproject, mask]
