summary: Draw times or distances as a PNG picture with contours.
description: >
  The picture has the grid's proportions, and its first axis runs downwards. Colours show the time, unreached nodes
  are grey, and sources are white dots. The contours' spacing is reported as `interval`.
inputs:
  times: {dtype: [float32, float64], rank: [2, 3, 4], summary: "One field, or a batch along the axis `source`."}
  rays:
    dtype: float64
    rank: 3
    ragged: true
    optional: true
    summary: "From eikonal.rays. In 3-D they are projected onto the slice."
params:
  path: {type: output_path, endings: [.png], summary: The picture.}
  field: {type: int64, default: 0, min: 0, summary: The field of a batch.}
  axis: {type: [int32, string], optional: true, summary: "In 3-D, the axis, by index or name, that numbers the slices; by default one of length 1, else 0."}
  index: {type: int64, optional: true, min: 0, summary: "The slice; by default the first source's, else the middle."}
  interval: {type: float64, optional: true, min: 0, summary: "The time between contours; by default a round number that gives about 20."}
  size: {type: int32, default: 1000, min: 16, max: 8192, unit: pixels, summary: The longer side.}
