summary: "Draw numbers from [0, 1)."
outputs:
  draws: {dtype: [float32, float64], summary: Of `shape`.}
params:
  shape: {type: list(int64), summary: The size along each axis.}
  dtype: {type: string, default: float32, choices: [float32, float64], summary: Of the draws.}
  random_seed: {type: int64, default: 0, summary: Chooses every draw.}
  stream: {type: int32, default: 0, min: 0, summary: Steps with one seed are independent if this differs.}
jobs: [draw]
