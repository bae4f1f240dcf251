summary: Keep the bright details smaller than the footprint.
description: As scipy.ndimage.white_tophat. For a bool image, the result is where the two differ.
inputs:
  image:
    dtype: [bool, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, float32, float64]
    rank: [1, 2, 3, 4]
    summary: The image or volume.
outputs:
  result: {summary: The image less its opening.}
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
    summary: Its shape; by default a box for `size`, a ball for `radius`, and a cross if neither is given.
  iterations: {type: int32, default: 1, min: 1, max: 10000, summary: How often each erosion and dilation is done.}
  mode:
    type: string
    default: reflect
    choices: [reflect, mirror, nearest, wrap, constant, ignore]
    summary: What lies beyond the edges.
  cval: {type: float64, default: 0, summary: "The value beyond the edges, with `mode: constant`."}
jobs: [rank_network, rank_lines, rank_pad, rank_runs, rank_doubling, rank_bits_pack, rank_bits_erode, rank_bits_unpack, rank_difference]
