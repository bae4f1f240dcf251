summary: Fit a q-ball orientation distribution in each voxel.
description: The scan must have one shell. The step reports the `sh_order` that it used.
inputs:
  dwi: {dtype: float32, rank: 4, summary: "A scan from tract.read."}
  mask:
    rank: [3, 4]
    dtype: [uint8, bool, int8, int16, uint16, int32, uint32, int64, uint64, float16, float32, float64]
    optional: true
    summary: Where to fit, on any grid. The outputs are zero elsewhere.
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
