summary: Fit a diffusion tensor in each voxel, by weighted least squares.
description: >
  The fit takes every shell. Its weights are the squared signals that a plain fit predicts, and eigenvalues are kept
  from being negative.
include: [shared/voxel_fit.yaml]
outputs:
  fa: {dtype: float32, summary: "Fractional anisotropy, from 0 to 1."}
  md: {dtype: float32, summary: "Mean diffusivity, in mm^2/s."}
  color: {dtype: float32, summary: "(x, y, z, 3): FA as red for left-right, green for front-back and blue for up-down."}
  direction: {dtype: float32, summary: "(x, y, z, 3): the main axis as a unit vector in the world, of either sign."}
params:
  min_signal: {type: float64, default: 1.0e-4, min: 1.0e-15, max: 1.0e+15, summary: Lower signals are raised to this.}
jobs: [tensor]
