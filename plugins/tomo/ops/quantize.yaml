summary: Turn a volume into 8- or 16-bit levels, on the device.
description: >
  The window's low end becomes 0 and its high end the largest level, so that value = offset + scale * level. Values
  outside it are clipped, and NaN becomes 0. The step reports `window`, `scale`, `offset`, `clipped_voxels` and
  `nan_voxels`. With the parameter `window`, `scale` and `offset` are also attributes of the array.
inputs:
  volume: {dtype: float32, rank: 3, summary: "Slices, as (slice, row, column)."}
  window: {dtype: float64, rank: 1, memory: host, optional: true, summary: From tomo.window; used unless the parameter is given.}
outputs:
  levels: {dtype: [uint8, uint16], rank: 3, summary: The volume in `dtype`.}
params:
  dtype: {type: dtype, default: uint16, choices: [uint8, uint16], summary: The type of the output.}
  window: {type: list(float64), optional: true, summary: "The values [low, high] of the first and the last level."}
jobs: [quantize]
