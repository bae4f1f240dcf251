summary: First-arrival times from points, a plane or the marked nodes of an image.
description: >
  Solves |grad T| = 1 / speed, in the precision of the speed. Walls and nodes that no front reaches are +inf.
include: [shared/sources.yaml, shared/points.yaml, shared/solver.yaml]
inputs:
  speed: {dtype: [float32, float64], rank: [2, 3], summary: "The speed at each node; 0 or less is a wall."}
  seeds:
    dtype: [bool, integer, float32, float64]
    rank: [2, 3]
    optional: true
    summary: In place of points, sources at time 0 wherever this is neither 0 nor NaN.
outputs:
  times: {dtype: [float32, float64], rank: [2, 3, 4], summary: "The field, or a batch of them along the axis `source`."}
params:
  source_plane:
    type: list(int64)
    length: 2
    optional: true
    summary: "In place of points, sources at time 0 in the open nodes of a plane: [axis, index]. Index -1 is the last."
  label: {type: int32, optional: true, summary: Only the nodes of `seeds` with this value are sources.}
  batch: {type: bool, default: false, summary: "A field for each point, rather than one for all."}
  overtake: {type: bool, default: false, summary: "A point takes an earlier front's time, rather than hold its own."}
  factored: {type: bool, default: false, summary: "Divide out the distance to the source, and with it the error there."}
jobs: [seed_points, seed_plane, seed_image]
