summary: Track by residual bootstrap.
description: >
  At each step the residuals of a fit to the signal are resampled, and the streamline follows the nearest peak of the
  ODF that results. The step reports `streamlines`, `points`, `mean_length_mm`, and why their halves ended.
include: [shared/resampling.yaml, shared/tracking.yaml, shared/peaks.yaml]
inputs:
  dwi: {dtype: float32, rank: 4, summary: "From tract.read, with one shell."}
outputs:
  streamlines: {dtype: float32, ragged: true, summary: "Points in RAS+ mm, in the order of the seed points."}
params:
  attempts: {type: int32, default: 5, min: 1, max: 255, summary: The most draws for one step.}
  retry:
    type: string
    default: no_peak
    choices: [no_peak, no_peak_or_turn]
    summary: "Draw again only if there is no peak, as DIPY does, or also if the turn is too sharp, as cuslines does."
