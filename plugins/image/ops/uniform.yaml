summary: Take the mean over a box around each pixel.
description: As scipy.ndimage.uniform_filter.
inputs:
  image:
    dtype: [bool, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, float32, float64]
    summary: The image or volume.
outputs:
  result: {summary: The means.}
params:
  size:
    type: [int32, list(int32)]
    default: 3
    min: 1
    max: 1000000
    summary: The side of the box in pixels, or one for each of `axes`.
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
