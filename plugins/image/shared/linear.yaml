# What all linear filters take.
inputs:
  image:
    dtype: [bool, real]
    summary: The image or volume.
params:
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
    type: dtype
    optional: true
    choices: real
    summary: The result's type; by default float32, or float64 for such an image.
