summary: Find the brain in a scan.
description: >
  The mean of the weighted volumes, in which scalp and air are dark, is smoothed by a median, and cut a quarter of the
  way from its dark class to its bright one. The largest piece is kept, and its holes are filled. The step reports
  `threshold` and `voxels`.
inputs:
  dwi: {dtype: float32, rank: 4, summary: "A scan from tract.read."}
outputs:
  mask: {dtype: uint8, summary: 1 in the brain.}
params:
  median_radius: {type: int32, default: 2, min: 0, max: 3, unit: voxels, summary: How far the median reaches.}
  threshold: {type: float32, optional: true, min: 0, summary: The signal to cut at; by default found.}
  grow: {type: int32, default: 0, min: 0, max: 100, unit: voxels, summary: A margin that is added.}
jobs: [mean_image, median_image]
