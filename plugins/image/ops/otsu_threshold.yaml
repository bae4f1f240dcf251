summary: Find the threshold that best divides the elements in two, as skimage.filters.threshold_otsu does.
description: >
  An integer image has a bin for each value. Elements that are not finite are left out. A constant image gives its value.
  It reports `threshold`.
inputs:
  image:
    dtype: [bool, real]
    summary: An array with any number of axes.
  mask:
    dtype: [bool, real]
    optional: true
    summary: Only elements where this is not 0 count.
  min: {dtype: float64, rank: 0, memory: host, from: range.min, summary: The least element.}
  max: {dtype: float64, rank: 0, memory: host, from: range.max, summary: The greatest element.}
outputs:
  threshold: {dtype: float64, rank: 0, summary: The greatest value of the lower class.}
params:
  nbins: {type: int32, default: 256, min: 2, max: 16777216, summary: The bins of an image that is not of integers.}
jobs: [count_bins]
