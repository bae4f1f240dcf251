summary: The signed distance to a level set, or to the boundary of a binary image.
description: >
  It is negative below the level, or where a binary image is not 0. Walls are +inf. Other nodes that are not
  reached are infinite with their side's sign.
inputs:
  image:
    dtype: [bool, uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64]
    rank: [2, 3]
    summary: A level-set function, or a binary image.
  mask:
    dtype: [bool, uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64]
    rank: [2, 3]
    optional: true
    summary: Fronts travel only where this is neither 0 nor NaN.
  speed: {dtype: [float32, float64], rank: [2, 3], optional: true, summary: Gives signed travel times instead.}
outputs:
  distance: {dtype: [float32, float64], rank: [2, 3], summary: "In the speed's type; else float64 only if the image is."}
params:
  level:
    type: float64
    default: auto
    choices: [auto, binary]
    summary: "The value on the boundary. `auto` is `binary` for integers of one sign and for 0 with one other value; else it is 0."
  spacing:
    type: [float64, list(float64)]
    optional: true
    summary: "One for all axes, or one for each, the slowest first. By default the file's, else 1."
  origin: {type: list(float64), optional: true, summary: The physical position of the first node; 0 by default.}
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
jobs: [open, seed_level_set, solve, finish]
