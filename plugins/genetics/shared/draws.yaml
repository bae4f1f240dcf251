# What the operations that draw an array share.
params:
  random_seed: {type: int64, default: 0, summary: Chooses every draw.}
  random_stream: {type: int32, default: 0, min: 0, summary: Steps with one seed are independent if this differs.}
jobs: [draw]
