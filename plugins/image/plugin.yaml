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
  median: ops/median.yaml
  erode: ops/erode.yaml
  dilate: ops/dilate.yaml
  open: ops/open.yaml
  close: ops/close.yaml
  white_tophat: ops/white_tophat.yaml
  black_tophat: ops/black_tophat.yaml
  morphological_gradient: ops/morphological_gradient.yaml
jobs:
  survey: jobs/measure/survey.yaml
  count_bins: jobs/measure/count_bins.yaml
  divide: jobs/measure/divide.yaml
  rank_network: jobs/rank/network.yaml
  rank_lines: jobs/rank/lines.yaml
  rank_pad: jobs/rank/pad.yaml
  rank_search: jobs/rank/search.yaml
  rank_runs: jobs/rank/runs.yaml
  rank_doubling: jobs/rank/doubling.yaml
  rank_difference: jobs/rank/difference.yaml
