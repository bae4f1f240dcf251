summary: Give one value to the pixels outside a circle about the middle of each slice.
description: >
  tomo.fbp and tomo.backproject take the same parameters, and save the time of what they mask.
inputs:
  volume: {dtype: float32, rank: 3, summary: "Slices, as (slice, row, column)."}
outputs:
  masked: {dtype: float32, rank: 3, summary: The same with the mask.}
params:
  mask:
    type: [bool, float64]
    default: true
    summary: Keep only a circle about the axis. `true` is the largest that a slice holds, and a number a fraction of its radius.
  mask_value: {type: float32, choices: [nan], default: 0, summary: The value outside the circle.}
jobs: [mask]
