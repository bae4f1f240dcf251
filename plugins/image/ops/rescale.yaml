summary: Stretch a range of values over another, as scikit-image's rescale_intensity does.
description: >
  Values outside `in_range` are clipped to it. A type's name stands for its limits, which for real types are -1 and 1; as
  `out_range` it starts at 0 unless `in_range` starts below 0. The image's own range costs a pass of its own.
inputs:
  image:
    dtype: [bool, real]
    summary: Any image.
  min: {dtype: [bool, real], optional: true, from: range.min, unless: in_range, summary: The value that becomes the start of `out_range`.}
  max: {dtype: [bool, real], optional: true, from: range.max, unless: in_range, summary: The value that becomes its end.}
outputs:
  result: {summary: The stretched image.}
params:
  in_range:
    type: [list(float64), string]
    choices: [image, dtype, uint8, int8, uint10, uint12, uint14, uint16, int16, uint32, int32, float32, float64]
    default: image
    summary: Two numbers, the image's least and greatest values, or the limits of its type or of another.
  out_range:
    type: [list(float64), string]
    choices: [dtype, uint8, int8, uint10, uint12, uint14, uint16, int16, uint32, int32, float32, float64]
    default: dtype
    summary: Two numbers, or the limits of the result's type or of another.
  dtype:
    type: dtype
    choices: [bool, real]
    optional: true
    summary: The result's type. By default the one that `out_range` names, a real type for two numbers, or else the image's.
  rounding:
    type: string
    choices: [nearest, trunc, floor, ceil]
    default: trunc
    summary: How a fraction becomes an integer; scikit-image truncates.
element_wise: true
header: kernels/points/arithmetic.cuh
