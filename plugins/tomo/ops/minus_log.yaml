summary: Turn transmission, or counts under an even beam, into attenuation.
description: >
  The result is -ln(max(I / open_beam, 1e-6)). It is always finite: samples that are not are interpolated along the
  last axis. The step reports `non_finite_samples` and `floored_samples`, and warns of each that is not zero.
inputs:
  transmission:
    dtype: real
    summary: An array of any rank.
outputs:
  attenuation: {dtype: float32, summary: An array of the same shape.}
params:
  open_beam: {type: float64, default: 1, min: 1.0e-30, max: 1.0e+30, summary: The value where nothing absorbs.}
jobs: [normalize]
