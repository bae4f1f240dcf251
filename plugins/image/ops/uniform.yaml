summary: Take the mean over a box around each pixel.
description: As scipy.ndimage.uniform_filter.
include: [shared/linear.yaml]
outputs:
  result: {summary: The means.}
params:
  size:
    type: [int32, list(int32)]
    default: 3
    min: 1
    max: 1000000
    summary: The side of the box in pixels, or one for each of `axes`.
jobs: [filter_tiles, filter_depth, filter_lines]
