summary: Keep the streamlines that meet limits on length and pass through regions.
description: >
  A streamline enters a region if one of its points lies in it. The step reports `accepted`, and each rejected
  streamline under the first that applies of `too_short`, `too_long`, `excluded` and `not_included`.
inputs:
  streamlines: {dtype: float32, ragged: true, summary: Points in RAS+ mm.}
  include:
    dtype: [bool, real]
    optional: true
    memory: host
    rank: [3, 4]
    summary: "A mask on any grid that must be entered. Of a 4-D image, each volume must be."
  exclude: {dtype: [bool, real], optional: true, memory: host, rank: [3, 4], summary: A mask on any grid that must not be entered.}
outputs:
  selected: {dtype: float32, ragged: true, summary: "The accepted streamlines, in their order."}
params:
  min_length: {type: float64, default: 0, min: 0, max: 1.0e+9, unit: mm, summary: The shortest length accepted.}
  max_length: {type: float64, optional: true, min: 0, max: 1.0e+9, unit: mm, summary: The longest length accepted.}
  include_labels: {type: list(int64), optional: true, summary: Labels of `include` that must each be entered.}
  exclude_labels: {type: list(int64), optional: true, summary: The only labels of `exclude` that must not be entered.}
  stop_after: {type: int64, optional: true, min: 1, summary: "Keep the first so many accepted, and end there."}
jobs: [select_judge, select_list, select_gather, prefix_sum]
