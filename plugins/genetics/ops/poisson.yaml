summary: Draw Poisson counts, which have no cap.
inputs:
  rates: {dtype: [float32, float64], optional: true, summary: "`rate` for each element."}
outputs:
  draws: {dtype: int64, summary: Of `shape` or of the inputs' shape.}
params:
  shape: {type: list(int64), optional: true, summary: Needed if no input is connected.}
  rate: {type: float64, default: 1, min: 0, max: 4.0e+18, summary: The mean count.}
include: [shared/draws.yaml]
