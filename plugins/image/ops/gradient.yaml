summary: Take the gradient's magnitude, or its component along one axis.
description: >
  The methods are those of numpy.gradient, and of sobel, prewitt and gaussian_gradient_magnitude in scipy.ndimage.
  `central` is one-sided at the edges, and ignores `mode`.
include: [shared/gaussian.yaml, shared/linear.yaml]
outputs:
  result: {summary: The magnitude or the component.}
params:
  method:
    type: string
    optional: true
    choices: [central, sobel, prewitt, gaussian]
    summary: By default `gaussian` if `sigma` is given, else `central`.
  axis:
    type: [int32, string]
    optional: true
    summary: The axis, by index or name, of the component. Without it the result is the magnitude.
  sigma:
    type: [float64, list(float64)]
    optional: true
    min: 0
    summary: The Gaussian's standard deviation, in pixels unless `spacing` is given.
jobs: [stencil, filter_tiles, filter_depth, filter_lines, combine_terms]
