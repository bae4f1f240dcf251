summary: "Draw complex numbers from the unit square, [0, 1) + [0, 1)i; not from the disc."
outputs:
  draws: {dtype: [complex64, complex128], summary: Of `shape`.}
params:
  shape: {type: list(int64), summary: The size along each axis.}
  dtype: {type: string, default: complex64, choices: [complex64, complex128], summary: Of the draws.}
  random_seed: {type: int64, default: 0, summary: Chooses every draw.}
  stream: {type: int32, default: 0, min: 0, summary: Steps with one seed are independent if this differs.}
jobs: [draw]
