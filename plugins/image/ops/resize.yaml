summary: Resample an image to another shape, as scikit-image's resize and rescale do with preserve_range.
description: >
  The result fills the same space as the image. The modes have SciPy's names, so scikit-image's default, which it calls
  reflect, is `mirror` here. Clipping a cubic or a constant border costs a pass that finds the image's range.
inputs:
  image:
    dtype: [bool, real]
    rank: [1, 2, 3, 4, 5, 6, 7, 8]
    summary: Any image.
  min: {dtype: float64, rank: 0, optional: true, from: range.min, when: &clips "clip && (order == 3 || mode == 'constant')", summary: The least value of a clipped result.}
  max: {dtype: float64, rank: 0, optional: true, from: range.max, when: *clips, summary: Its greatest value.}
outputs:
  result: {summary: The resized image.}
params:
  shape: {type: [int64, list(int64)], optional: true, min: 1, summary: "The new sizes. A short list leaves the last axes, such as colours, as they are."}
  scale: {type: [float64, list(float64)], optional: true, min: 0, summary: "In place of `shape`, a factor for all axes or for each."}
  order: {type: int32, default: 1, min: 0, max: 3, summary: "0 for the nearest element, 1 for linear and 3 for cubic interpolation. A bool result always takes 0."}
  mode:
    type: string
    choices: [constant, nearest, reflect, mirror, wrap, edge, symmetric]
    default: mirror
    summary: What lies beyond the image's edge.
  cval: {type: float64, choices: [nan, inf, -inf], default: 0, summary: The value of a constant border.}
  anti_aliasing: {type: bool, optional: true, summary: "Smooth before shrinking. By default on, except for integers with order 0."}
  anti_aliasing_sigma: {type: [float64, list(float64)], optional: true, min: 0, max: 10000, unit: elements, summary: By default (old size / new size - 1) / 2.}
  clip: {type: bool, default: true, summary: Keep the result within the image's range of values.}
  dtype:
    type: dtype
    choices: [bool, real]
    optional: true
    summary: The result's type. By default the image's for order 0, and else a real one.
jobs: [resample]
