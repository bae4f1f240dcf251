summary: Fit a q-ball orientation distribution in each voxel.
description: The scan must have one shell. The step reports the `sh_order` that it used.
include: [shared/voxel_fit.yaml]
outputs:
  coefficients: {dtype: float32, summary: "(x, y, z, coefficient), in the legacy descoteaux07 basis."}
  gfa: {dtype: float32, summary: "Generalised fractional anisotropy, from 0 to 1."}
params:
  model:
    type: string
    choices: [csa, opdt]
    default: csa
    summary: Constant solid angle, or the orientation probability density transform.
  sh_order:
    type: int32
    optional: true
    min: 2
    max: 16
    summary: The even order of the harmonics; by default 6, or less if the directions are too few.
  smoothing: {type: float64, default: 0.006, min: 0, summary: The weight of the Laplace-Beltrami penalty.}
  min_signal: {type: float64, default: 1, min: 1.0e-15, max: 1.0e+15, summary: Lower signals are raised to this.}
jobs: [qball]
