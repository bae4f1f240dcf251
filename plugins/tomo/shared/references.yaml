# With these, the input `sinogram` holds counts.
inputs:
  flats:
    dtype: real
    rank: 3
    optional: true
    summary: Frames with the beam and no sample, as (frame, row, column).
  darks:
    dtype: real
    rank: 3
    optional: true
    summary: Frames without the beam. With none, the dark level is zero.
