summary: Number the connected components, as scipy.ndimage.label does.
description: >
  Labels start at 1, in the raster order of each component's first element. It reports their `count`.
inputs:
  image:
    dtype: [bool, uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32, float64]
    rank: [1, 2, 3]
    summary: The background is 0.
  parts: {dtype: int32, from: label_parts.parts, summary: The labels of the first pass.}
  merges: {dtype: int32, rank: 2, memory: host, from: label_parts.merges, summary: The parts that belong together.}
outputs:
  labels: {dtype: int32, summary: 0 for the background.}
params:
  connectivity:
    type: int32
    default: 1
    min: 1
    max: 3
    summary: "Neighbours differ along at most this many axes: 1 for faces, 2 also for edges, 3 also for corners."
  by_value: {type: bool, default: false, summary: "Only equal values connect, as in skimage.measure.label."}
  max_merges:
    type: int64
    optional: true
    min: 0
    max: 2147483647
    summary: Room for parts that prove to be connected in a later slab. By default a million, and one for every 32 elements.
jobs: [renumber]
