summary: Number the connected components, as scipy.ndimage.label does.
description: >
  Labels start at 1, in the raster order of each component's first element. It reports their `count`.
include: [shared/labelling.yaml]
inputs:
  image:
    dtype: [bool, real]
    rank: [1, 2, 3]
    summary: The background is 0.
  parts: {dtype: int32, from: label_parts.parts, summary: The labels of the first pass.}
  merges: {dtype: int32, rank: 2, memory: host, from: label_parts.merges, summary: The parts that belong together.}
outputs:
  labels: {dtype: int32, summary: 0 for the background.}
jobs: [renumber]
