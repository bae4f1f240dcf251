summary: Replace each element by the median, or another percentile, of its neighbourhood.
description: As scipy.ndimage.median_filter and percentile_filter. NaN counts as larger than any number.
include: [shared/footprint.yaml]
outputs:
  result: {summary: The filtered image.}
params:
  size: {summary: "The side of the window, for all axes or for each. An axis with 1 is left alone."}
  footprint: {summary: "Its shape; by default a ball for `radius`, and else a box."}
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
