summary: Draw from normal distributions.
inputs:
  means: {dtype: [float32, float64], optional: true, summary: "`mean` for each element."}
  sigmas: {dtype: [float32, float64], optional: true, summary: "`sigma` for each element."}
outputs:
  draws: {dtype: [float32, float64], summary: Of `shape` or of the inputs' shape.}
params:
  shape: {type: list(int64), optional: true, summary: Needed if no input is connected.}
  mean: {type: float64, default: 0, summary: The centre.}
  sigma: {type: float64, default: 1, min: 0, summary: The standard deviation.}
  dtype: {type: dtype, default: float32, choices: [float32, float64], summary: Of the draws.}
include: [shared/draws.yaml]
