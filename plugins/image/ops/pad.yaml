summary: Add a border around an image.
description: >
  The modes have SciPy's names. In numpy.pad, `nearest` is called edge, `reflect` symmetric, and `mirror` reflect.
inputs:
  image:
    dtype: [bool, real]
    rank: [1, 2, 3, 4, 5, 6, 7, 8]
    summary: Any image.
outputs:
  result: {summary: The image within its border.}
params:
  width:
    type: [int32, list(any)]
    summary: Elements to add on every side, or a list with an entry for each axis, which may be a pair [before, after].
  mode:
    type: string
    choices: [constant, nearest, reflect, mirror, wrap, edge, symmetric]
    default: constant
    summary: What the border holds.
  cval: {type: float64, choices: [nan, inf, -inf], default: 0, summary: The value of a constant border.}
jobs: [gather]
