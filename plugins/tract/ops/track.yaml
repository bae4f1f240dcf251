summary: Track on an ODF that is given as spherical harmonics.
description: >
  Each step takes a direction within `max_angle` of the last. Streamlines start along the peaks at their seed points.
  The step reports `streamlines`, `points`, `mean_length_mm`, and why their halves ended.
include: [shared/tracking.yaml, shared/peaks.yaml]
inputs:
  coefficients: {dtype: float32, rank: 4, summary: "(x, y, z, coefficient), from tract.csd or tract.qball."}
outputs:
  streamlines: {dtype: float32, ragged: true, summary: "Points in RAS+ mm, in the order of the seed points."}
params:
  method:
    type: string
    default: probabilistic
    choices: [probabilistic, deterministic]
    summary: "Draw the direction in proportion to the ODF, or take that of its largest value."
  pmf_threshold: {default: 0.1}
