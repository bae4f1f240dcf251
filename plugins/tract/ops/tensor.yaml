summary: Fit a diffusion tensor in each voxel, by weighted least squares.
description: >
  The fit takes every shell. Its weights are the squared signals that a plain fit predicts, and eigenvalues are kept
  from being negative.
inputs:
  dwi: {dtype: float32, rank: 4, summary: "A scan from tract.read."}
  mask:
    rank: [3, 4]
    dtype: [uint8, bool, int8, int16, uint16, int32, uint32, int64, uint64, float16, float32, float64]
    optional: true
    summary: Where to fit, on any grid. The outputs are zero elsewhere.
outputs:
  fa: {dtype: float32, summary: "Fractional anisotropy, from 0 to 1."}
  md: {dtype: float32, summary: "Mean diffusivity, in mm^2/s."}
  color: {dtype: float32, summary: "(x, y, z, 3): FA as red for left-right, green for front-back and blue for up-down."}
  direction: {dtype: float32, summary: "(x, y, z, 3): the main axis as a unit vector in the world, of either sign."}
params:
  min_signal: {type: float64, default: 1.0e-4, min: 1.0e-15, max: 1.0e+15, summary: Lower signals are raised to this.}
jobs: [tensor]
