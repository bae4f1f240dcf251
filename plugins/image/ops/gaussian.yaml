summary: Smooth with a Gaussian, or take its derivatives.
description: As scipy.ndimage.gaussian_filter. A parameter that takes a list has one value, or one for each of `axes`.
include: [shared/gaussian.yaml, shared/linear.yaml]
outputs:
  result: {summary: The filtered image.}
params:
  sigma:
    type: [float64, list(float64)]
    min: 0
    summary: The standard deviation, in pixels unless `spacing` is given. An axis with 0 is left alone.
  order: {type: [int32, list(int32)], default: 0, min: 0, max: 3, summary: The order of the derivative.}
jobs: [filter_tiles, filter_depth, filter_lines]
