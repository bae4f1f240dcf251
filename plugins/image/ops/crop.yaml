summary: Take a part of an image, as the slices start:stop:step do in Python.
description: >
  Each parameter is one value for all axes, or a list with one for each. A negative index counts from the end, and null in a
  list leaves that axis's default. Indices beyond the image stop at its edge.
inputs:
  image:
    dtype: [bool, real]
    rank: [1, 2, 3, 4, 5, 6, 7, 8]
    summary: Any image.
outputs:
  result: {summary: The part.}
params:
  start: {type: [int64, list(any)], optional: true, summary: The first index; by default the axis's start.}
  stop: {type: [int64, list(any)], optional: true, summary: The first index that is left out; by default the axis's end.}
  step: {type: [int32, list(int32)], default: 1, summary: The distance between elements; a negative one reverses the axis.}
jobs: [gather]
