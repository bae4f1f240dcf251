summary: Find the least and the greatest finite element, with their mean and standard deviation.
description: >
  It reports `min`, `max`, `mean`, `std`, and the counts `finite` and `non_finite`. With no finite element, the
  first four are NaN.
inputs:
  image:
    dtype: [bool, real]
    summary: An array with any number of axes.
  mask:
    dtype: [bool, real]
    optional: true
    summary: Only elements where this is not 0 count.
outputs:
  min: {dtype: float64, rank: 0, summary: The least finite element.}
  max: {dtype: float64, rank: 0, summary: The greatest finite element.}
jobs: [survey]
