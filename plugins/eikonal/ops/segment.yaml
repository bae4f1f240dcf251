summary: Label each node with the source that reaches it first.
include: [shared/sources.yaml, shared/points.yaml, shared/solver.yaml]
inputs:
  speed: {dtype: [float32, float64], rank: [2, 3], summary: "The speed at each node; 0 or less is a wall."}
  seeds:
    dtype: [bool, integer, float32, float64]
    rank: [2, 3]
    optional: true
    summary: In place of points, an image of whole numbers. Each but 0 is a label.
outputs:
  labels: {dtype: int32, rank: [2, 3], summary: "The nearest source's label, or 0 where none arrives."}
  times: {dtype: [float32, float64], rank: [2, 3], summary: When it arrives.}
jobs: [seed_points, seed_image, nearest]
