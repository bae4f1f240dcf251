summary: Convolve each row of a sinogram with the ramp filter, optionally windowed.
description: >
  Rows are padded on both sides to the smallest power of two that is at least twice their length. Samples that are
  not finite are interpolated from their neighbours first, and counted in `non_finite_samples`. With `flats`, the
  step first does what tomo.flat_field does, and reports its counts.
include: [shared/references.yaml, shared/filter.yaml]
inputs:
  sinogram:
    dtype: real
    rank: 3
    summary: Attenuation in float32 or, with `flats`, counts, as (angle, row, column).
outputs:
  filtered: {dtype: float32, rank: 3, summary: "The filtered rows, ready for back projection."}
jobs: [filter_pack, filter_multiply, filter_unpack, flat_means, normalize]
