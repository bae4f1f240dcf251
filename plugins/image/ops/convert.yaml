summary: Change the type of the elements, after scaling and shifting them if asked.
description: >
  The result is image * scale + offset. NaN becomes 0 in an integer type, and anything but 0 becomes true in bool.
inputs:
  image:
    dtype: [bool, real]
    summary: Any image.
outputs:
  result: {summary: The image in its new type.}
params:
  dtype: {type: dtype, choices: [bool, real], summary: The new type.}
  scale: {type: [int64, float64], optional: true, summary: A factor.}
  offset: {type: [int64, float64], optional: true, summary: What is added after scaling.}
  rounding:
    type: string
    choices: [nearest, trunc, floor, ceil]
    default: nearest
    summary: How a fraction becomes an integer. Nearest takes ties to the even one; trunc is what NumPy's astype does.
  saturate: {type: bool, default: true, summary: "Stop at an integer type's limits. If false, wrap around as astype does."}
element_wise: true
header: kernels/points/arithmetic.cuh
