summary: First-arrival times from points, a plane or the marked nodes of an image.
description: >
  Solves |grad T| = 1 / speed, in the precision of the speed. Walls and nodes that no front reaches are +inf.
inputs:
  speed: {dtype: [float32, float64], rank: [2, 3], summary: "The speed at each node; 0 or less is a wall."}
  mask:
    dtype: [bool, uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64]
    rank: [2, 3]
    optional: true
    summary: Fronts travel only where this is neither 0 nor NaN.
  seeds:
    dtype: [bool, uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64]
    rank: [2, 3]
    optional: true
    summary: In place of points, sources at time 0 wherever this is neither 0 nor NaN.
outputs:
  times: {dtype: [float32, float64], rank: [2, 3, 4], summary: "The field, or a batch of them along the axis `source`."}
params:
  spacing:
    type: [float64, list(float64)]
    optional: true
    summary: "One for all axes, or one for each, the slowest first. By default the file's, else 1."
  origin: {type: list(float64), optional: true, summary: The physical position of the first node; 0 by default.}
  source: {type: any, optional: true, summary: "A point, such as [0, 12.5], or a list of points."}
  source_table:
    type: input_path
    optional: true
    summary: "A text table of points. Optional columns: name, start and label."
  source_plane:
    type: list(int64)
    optional: true
    summary: "In place of points, sources at time 0 in the open nodes of a plane: [axis, index]. Index -1 is the last."
  coordinates:
    type: string
    default: index
    choices: [index, physical, world]
    summary: "Points are indices, which may be fractional; or origin + index * spacing; or in the affine's space."
  columns:
    type: list(string)
    optional: true
    summary: "The table's column for each axis. By default the axes' names, else i, j and k."
  start:
    type: [float64, list(float64)]
    optional: true
    summary: "When the points start: one time, or one for each. It adds to a table's."
  label: {type: int32, optional: true, summary: Only the nodes of `seeds` with this value are sources.}
  batch: {type: bool, default: false, summary: "A field for each point, rather than one for all."}
  overtake: {type: bool, default: false, summary: "A point takes an earlier front's time, rather than hold its own."}
  factored: {type: bool, default: false, summary: "Divide out the distance to the source, and with it the error there."}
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
jobs: [open, seed_points, seed_plane, seed_image, solve, finish]
