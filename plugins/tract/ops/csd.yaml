summary: Find the distribution of fibres in each voxel, by constrained spherical deconvolution.
description: >
  The scan must have one shell. Without `response`, the signal of a single bundle is estimated from the most
  anisotropic voxels, for which the whole scan must fit on the device. The step reports `response` and `sh_order`.
include: [shared/voxel_fit.yaml]
outputs:
  coefficients: {dtype: float32, summary: "(x, y, z, coefficient), in the legacy descoteaux07 basis."}
params:
  sh_order:
    type: int32
    optional: true
    min: 2
    max: 12
    summary: The even order of the harmonics; by default 8, or less if the directions are too few.
  response:
    type: list(float64)
    length: 3
    optional: true
    summary: "A single bundle's axial and radial diffusivity in mm^2/s, and its signal without weighting."
  response_voxels: {type: int32, default: 300, min: 1, summary: The most voxels that the estimate rests on.}
  penalty: {type: float64, default: 1, min: 0.01, max: 100, summary: "The weight against low amplitudes, lambda."}
  threshold:
    type: float32
    default: 0.1
    min: 0
    max: 1
    summary: "The share of a voxel's mean amplitude that counts as low, tau."
jobs: [csd, tensor_summary]
