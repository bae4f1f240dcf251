# The parameters that image.label hands to its first pass.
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
