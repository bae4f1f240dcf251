summary: Find a window for tomo.quantize, from the percentiles of a few slices.
description: >
  Earlier steps make those slices in a short pass of their own, so the volume still streams. Up to about a million of
  their voxels count, evenly spread; masked ones and those that are not finite are left out. The step reports `window`.
inputs:
  volume: {dtype: float32, rank: 3, summary: "Slices, as (slice, row, column)."}
outputs:
  window: {dtype: float64, rank: 1, summary: "The low and the high end."}
params:
  percentiles: {type: list(float64), default: [0.01, 99.99], min: 0, max: 100, summary: The ends of the window.}
  slices:
    type: [int64, list(int64)]
    default: 8
    summary: How many slices to look at, in the middle of the volume, or their range as [first, end).
