summary: Add up the second derivatives along the axes.
description: As scipy.ndimage.laplace, or with `sigma` as gaussian_laplace.
inputs:
  image:
    dtype: [bool, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, float32, float64]
    summary: The image or volume.
outputs:
  result: {summary: The Laplacian.}
params:
  sigma:
    type: [float64, list(float64)]
    optional: true
    min: 0
    summary: Takes the derivatives of a Gaussian with this standard deviation, in place of differences.
  truncate: {type: float64, default: 4, min: 0, summary: The Gaussian ends this many deviations from its centre.}
  radius:
    type: [int32, list(int32)]
    optional: true
    min: 0
    summary: Where it ends in pixels, in place of `truncate`.
  spacing:
    type: [bool, float64, list(float64)]
    default: false
    summary: The distance between pixels, or `true` for the image's own. `sigma` and derivatives are then in its unit.
  axes:
    type: [list(int32), list(string)]
    optional: true
    summary: The axes to work along, by index or name; by default all.
  mode:
    type: string
    default: reflect
    choices: [reflect, mirror, nearest, wrap, constant]
    summary: What lies beyond the edges.
  cval: {type: float64, default: 0, summary: "The value beyond the edges, with `mode: constant`."}
  dtype:
    type: string
    optional: true
    choices: [int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, float32, float64]
    summary: The result's type; by default float32, or float64 for such an image.
jobs: [stencil, filter_tiles, filter_depth, filter_lines, combine_terms]
