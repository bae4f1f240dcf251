summary: Find the brain in a scan.
description: >
  The mean of the weighted volumes, in which scalp and air are dark, is smoothed by a median and cut at Otsu's
  threshold. The largest piece is kept, grown, and its holes are filled. The step reports `threshold` and `voxels`.
inputs:
  dwi: {dtype: float32, rank: 4, summary: "A scan from tract.read."}
outputs:
  mask: {dtype: uint8, summary: 1 in the brain.}
params:
  median_radius: {type: int32, default: 2, min: 0, max: 3, unit: voxels, summary: How far the median reaches.}
  threshold: {type: float32, optional: true, min: 0, summary: A signal to cut at in place of Otsu's.}
  grow: {type: int32, default: 1, min: 0, max: 100, unit: voxels, summary: The margin that is added.}
jobs: [mean_image, median_image]
