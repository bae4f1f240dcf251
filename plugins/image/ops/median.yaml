summary: Replace each element by the median, or another percentile, of its neighbourhood.
description: As scipy.ndimage.median_filter and percentile_filter. NaN counts as larger than any number.
inputs:
  image:
    dtype: [bool, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, float32, float64]
    rank: [1, 2, 3, 4]
    summary: The image or volume.
outputs:
  result: {summary: The filtered image.}
params:
  size:
    type: [int32, list(int32)]
    optional: true
    min: 1
    max: 32767
    summary: The side of the footprint, for all axes or for each. An axis with 1 is left alone.
  radius:
    type: [int32, list(int32)]
    optional: true
    min: 0
    max: 16383
    summary: How far the footprint reaches from its centre, in place of `size`; 1 if neither is given.
  footprint:
    type: string
    optional: true
    choices: [box, ball, disk, diamond, cross]
    summary: Its shape; by default a box for `size`, a ball for `radius`, and a box if neither is given.
  percentile:
    type: float64
    default: 50
    min: -100
    max: 100
    summary: The share of the footprint that lies below the result. A negative one counts from the top.
  mode:
    type: string
    default: reflect
    choices: [reflect, mirror, nearest, wrap, constant]
    summary: What lies beyond the edges.
  cval: {type: float64, default: 0, summary: "The value beyond the edges, with `mode: constant`."}
jobs: [rank_network, rank_lines, rank_pad, rank_runs, rank_doubling, rank_bits_pack, rank_bits_erode, rank_bits_unpack, rank_search]
