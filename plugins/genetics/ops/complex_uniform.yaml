summary: "Draw complex numbers from the unit square, [0, 1) + [0, 1)i; not from the disc."
outputs:
  draws: {dtype: [complex64, complex128], summary: Of `shape`.}
params:
  shape: {type: list(int64), summary: The size along each axis.}
  dtype: {type: dtype, default: complex64, choices: [complex64, complex128], summary: Of the draws.}
include: [shared/draws.yaml]
