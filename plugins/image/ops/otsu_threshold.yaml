summary: Find the threshold that best divides the elements in two, as skimage.filters.threshold_otsu does.
description: >
  An integer image has a bin for each value. Elements that are not finite are left out. A constant image gives its value.
  It reports `threshold`.
inputs:
  image:
    dtype: [bool, uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32, float64]
    summary: An array with any number of axes.
  mask:
    dtype: [bool, uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32, float64]
    optional: true
    summary: Only elements where this is not 0 count.
  min: {dtype: float64, rank: 0, memory: host, from: range.min, summary: The least element.}
  max: {dtype: float64, rank: 0, memory: host, from: range.max, summary: The greatest element.}
outputs:
  threshold: {dtype: float64, rank: 0, summary: The greatest value of the lower class.}
params:
  nbins: {type: int32, default: 256, min: 2, max: 16777216, summary: The bins of an image that is not of integers.}
jobs: [count_bins]
