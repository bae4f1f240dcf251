summary: A synthetic speed model on the unit square or cube.
outputs:
  speed: {dtype: [float32, float64], rank: [2, 3], summary: "Node i of an axis of N lies at i / N."}
params:
  kind:
    type: string
    default: sine
    choices: [const, gradient, sine, maze]
    summary: "1; 1 + the first coordinate; a lattice of speeds from 0.5 to 1.5; or 1 between eight walls with gaps."
  shape: {type: list(int32), min: 1, summary: "Two or three sizes, the slowest axis first."}
  dtype: {type: dtype, default: float32, choices: [float32, float64], summary: The precision.}
jobs: [model]
