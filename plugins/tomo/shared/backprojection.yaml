# What every back projection takes.
params:
  weighting:
    type: string
    optional: true
    choices: [uniform, gaps, covered]
    summary: >-
      All angles count alike; or each by half the gap between its neighbours; or the same, with a missing wedge shared
      among all. If unset they count alike, with a warning if they are uneven.
  mask:
    type: [bool, float64]
    default: false
    summary: Keep only a circle about the axis. `true` is the largest that a slice holds, and a number a fraction of its radius.
  mask_value: {type: float32, choices: [nan], default: 0, summary: The value outside the circle.}
