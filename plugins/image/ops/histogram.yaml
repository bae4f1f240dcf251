summary: Count the elements in each bin, as numpy.histogram does.
description: >
  A bin holds its lower edge, and the last also its upper one. Elements outside the bins, and those that are not finite,
  are left out. Where the parameters fix the bins, their centres are the coordinates of the axis `bin`.
inputs:
  image:
    dtype: [bool, real]
    summary: An array with any number of axes.
  mask:
    dtype: [bool, real]
    optional: true
    summary: Only elements where this is not 0 count.
  min: {dtype: float64, rank: 0, memory: host, optional: true, from: range.min, unless: range, summary: The first edge.}
  max: {dtype: float64, rank: 0, memory: host, optional: true, from: range.max, unless: range, summary: The last edge.}
outputs:
  counts: {dtype: int64, rank: 1, summary: The elements in each bin.}
  edges: {dtype: float64, rank: 1, summary: "The bins' edges, one more than there are bins."}
params:
  bins: {type: [int32, list(float64)], default: 10, summary: "The number of equal bins, or the edges in rising order."}
  range:
    type: list(float64)
    optional: true
    summary: "The first and the last edge of equal bins; by default the least and the greatest element."
jobs: [count_bins]
