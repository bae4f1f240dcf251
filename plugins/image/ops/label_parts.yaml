summary: The first pass of image.label, which labels slab after slab.
description: >
  A component gets several labels if its parts meet only in a later slab. Unlike image.label's, this result depends on the
  size of the slabs.
inputs:
  image:
    dtype: [bool, uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32, float64]
    rank: [1, 2, 3]
    summary: The background is 0.
outputs:
  parts: {dtype: int32, summary: The parts' labels.}
  merges:
    dtype: int32
    rank: 2
    memory: host
    partial: true
    summary: "The numbers of parts and of merges; then, in rising order, each merged part and its component's first. Further rows are undefined."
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
jobs: [pack, join_tiles, join_borders, find_roots, sum_sections, number, paint]
