summary: Add up the second derivatives along the axes.
description: As scipy.ndimage.laplace, or with `sigma` as gaussian_laplace.
include: [shared/gaussian.yaml, shared/linear.yaml]
outputs:
  result: {summary: The Laplacian.}
params:
  sigma:
    type: [float64, list(float64)]
    optional: true
    min: 0
    summary: Takes the derivatives of a Gaussian with this standard deviation, in place of differences.
jobs: [stencil, filter_tiles, filter_depth, filter_lines, combine_terms]
