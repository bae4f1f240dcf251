summary: Draw streamlines from the left, from behind and from above, as a PNG picture.
description: Red is left to right, green is front to back, and blue is head to foot. Brightness shows density.
inputs:
  streamlines: {dtype: float32, ragged: true, summary: Points in RAS+ mm.}
  reference: {optional: true, memory: host, summary: An image whose extent is drawn in place of the scan's.}
params:
  path: {type: output_path, endings: [.png], summary: The picture.}
  size: {type: int32, default: 720, min: 32, max: 8192, unit: pixels, summary: The longest side of the grid's extent.}
jobs: [preview]
