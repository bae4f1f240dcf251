summary: The signed distance to a level set, or to the boundary of a binary image.
description: >
  It is negative below the level, or where a binary image is not 0. Walls are +inf. Other nodes that are not
  reached are infinite with their side's sign.
include: [shared/solver.yaml]
inputs:
  image:
    dtype: [bool, integer, float32, float64]
    rank: [2, 3]
    summary: A level-set function, or a binary image.
  speed: {dtype: [float32, float64], rank: [2, 3], optional: true, summary: Gives signed travel times instead.}
outputs:
  distance: {dtype: [float32, float64], rank: [2, 3], summary: "In the speed's type; else float64 only if the image is."}
params:
  level:
    type: float64
    default: auto
    choices: [auto, binary]
    summary: "The value on the boundary. `auto` is `binary` for integers of one sign and for 0 with one other value; else it is 0."
jobs: [seed_level_set]
