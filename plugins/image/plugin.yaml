name: image
version: 0.1.0
summary: General operations on 2-D and 3-D images.
library: libkiln_image.so
ops:
  range: ops/range.yaml
  histogram: ops/histogram.yaml
  otsu_threshold: ops/otsu_threshold.yaml
  otsu: ops/otsu.yaml
  expression: ops/expression.yaml
  convert: ops/convert.yaml
  threshold: ops/threshold.yaml
jobs:
  survey: jobs/measure/survey.yaml
  count_bins: jobs/measure/count_bins.yaml
  divide: jobs/measure/divide.yaml
