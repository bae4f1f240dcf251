summary: Smooth with a Gaussian, or take its derivatives.
description: As scipy.ndimage.gaussian_filter. A parameter that takes a list has one value, or one for each of `axes`.
inputs:
  image:
    dtype: [bool, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, float32, float64]
    summary: The image or volume.
outputs:
  result: {summary: The filtered image.}
params:
  sigma:
    type: [float64, list(float64)]
    min: 0
    summary: The standard deviation, in pixels unless `spacing` is given. An axis with 0 is left alone.
  order: {type: [int32, list(int32)], default: 0, min: 0, max: 3, summary: The order of the derivative.}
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
jobs: [filter_tiles, filter_depth, filter_lines]
