summary: Draw from normal distributions that are cut to an interval, however far out it lies.
inputs:
  means: {dtype: [float32, float64], optional: true, summary: "`mean` for each element."}
  sigmas: {dtype: [float32, float64], optional: true, summary: "`sigma` for each element."}
  lower_bounds: {dtype: [float32, float64], optional: true, summary: "`lower` for each element."}
  upper_bounds: {dtype: [float32, float64], optional: true, summary: "`upper` for each element."}
outputs:
  draws: {dtype: [float32, float64], summary: Of `shape` or of the inputs' shape.}
params:
  shape: {type: list(int64), optional: true, summary: Needed if no input is connected.}
  mean: {type: float64, default: 0, summary: The centre before the cut.}
  sigma: {type: float64, default: 1, min: 0, summary: The standard deviation before the cut.}
  lower: {type: float64, optional: true, summary: The least value; unset for no bound.}
  upper: {type: float64, optional: true, summary: The greatest value; unset for no bound.}
  dtype: {type: dtype, default: float32, choices: [float32, float64], summary: Of the draws.}
include: [shared/draws.yaml]
