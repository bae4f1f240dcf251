# What erosion, dilation, opening and closing take beside a footprint.
params:
  iterations: {type: int32, default: 1, min: 1, max: 10000, summary: How often each erosion and dilation is done.}
  mode:
    type: string
    optional: true
    choices: [reflect, mirror, nearest, wrap, constant, ignore]
    summary: What lies beyond the edges; by default `reflect`, but `constant` for a bool image.
  cval: {type: float64, default: 0, summary: "The value beyond the edges, with `mode: constant`."}
  border_value:
    type: [bool, float64]
    optional: true
    summary: "Short for `mode: constant` with this `cval`."
