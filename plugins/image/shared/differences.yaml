# What the top-hats and the morphological gradient take beside a footprint.
params:
  iterations: {type: int32, default: 1, min: 1, max: 10000, summary: How often each erosion and dilation is done.}
  mode:
    type: string
    default: reflect
    choices: [reflect, mirror, nearest, wrap, constant, ignore]
    summary: What lies beyond the edges.
  cval: {type: float64, default: 0, summary: "The value beyond the edges, with `mode: constant`."}
