summary: The first pass of image.label, which labels slab after slab.
description: >
  A component gets several labels if its parts meet only in a later slab. Unlike image.label's, this result depends on the
  size of the slabs.
include: [shared/labelling.yaml]
inputs:
  image:
    dtype: [bool, real]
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
jobs: [pack, join_tiles, join_borders, find_roots, sum_sections, number, paint]
