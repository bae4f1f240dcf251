# How an ODF is sampled, and what counts as its peak.
params:
  sphere:
    type: [int32, input_path]
    default: 362
    min: 6
    max: 4096
    summary: The number of directions on a hemisphere, or a file of them.
  pmf_threshold: {type: float64, default: 0, min: 0, max: 1, summary: Values of the ODF below this share of its largest count as 0.}
  relative_peak_threshold: {type: float64, default: 0.25, min: 0, max: 1, summary: "The least height of a peak, as a share of the largest's."}
  min_separation_angle: {type: float64, default: 45, min: 0, max: 90, unit: degrees, summary: A peak nearer to a larger one is dropped.}
jobs: [track, track_magnitude, track_field]
