summary: Mark the elements above Otsu's threshold.
description: >
  It reports `threshold`, the count `marked`, and their `fraction` of the elements that are not NaN. NaN is never marked.
inputs:
  image:
    dtype: [bool, real]
    summary: An array with any number of axes.
  threshold: {dtype: float64, rank: 0, memory: host, from: otsu_threshold, summary: The threshold.}
outputs:
  mask: {dtype: bool, summary: True on the side that is kept.}
params:
  nbins: {type: int32, default: 256, min: 2, max: 16777216, summary: The bins of an image that is not of integers.}
  keep: {type: string, choices: [above, below], default: above, summary: "The side that is marked; `below` includes the threshold."}
jobs: [divide]
