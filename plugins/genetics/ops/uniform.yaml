summary: "Draw numbers from [0, 1)."
outputs:
  draws: {dtype: [float32, float64], summary: Of `shape`.}
params:
  shape: {type: list(int64), summary: The size along each axis.}
  dtype: {type: dtype, default: float32, choices: [float32, float64], summary: Of the draws.}
include: [shared/draws.yaml]
