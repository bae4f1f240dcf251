summary: Draw booleans.
inputs:
  probabilities: {dtype: [float32, float64], optional: true, summary: "`probability` for each element."}
outputs:
  draws: {dtype: bool, summary: Of `shape` or of the inputs' shape.}
params:
  shape: {type: list(int64), optional: true, summary: Needed if no input is connected.}
  probability: {type: float64, default: 0.5, min: 0, max: 1, summary: The chance of true.}
include: [shared/draws.yaml]
