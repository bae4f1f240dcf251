# For each operation that runs the solver.
inputs:
  mask:
    dtype: [bool, integer, float32, float64]
    rank: [2, 3]
    optional: true
    summary: Fronts travel only where this is neither 0 nor NaN.
params:
  spacing:
    type: [float64, list(float64)]
    optional: true
    summary: "One for all axes, or one for each, the slowest first. By default the file's, else 1."
  origin: {type: list(float64), optional: true, summary: "The physical position of the first node; by default the file's, else 0."}
  order: {type: int32, default: 1, min: 1, max: 2, summary: The order of the differences.}
  stop: {type: float64, optional: true, summary: "Nodes later than this stay infinite, and cost no work."}
  nan:
    type: string
    default: refuse
    choices: [refuse, wall]
    summary: What becomes of speeds that are NaN or infinite and not masked.
  tolerance:
    type: float64
    default: 0
    min: 0
    max: 0.1
    summary: Changes below this share of a cell's crossing time are ignored. At 0, only rounding errors are.
  max_rounds: {type: int64, optional: true, min: 1, summary: More rounds are an error. The default grows with the grid.}
jobs: [open, solve, finish]
