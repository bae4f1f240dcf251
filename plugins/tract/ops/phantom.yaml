summary: Make a diffusion scan of known fibres, on the device.
description: >
  An ellipsoid holds fibres that wind around the z axis. In a slab through its middle, 40% of the signal comes from
  fibres along x. The signal without weighting is 1000, the diffusivities are 1.7e-3 and 0.3e-3 mm^2/s, and all is zero
  outside. The geometry stretches with `shape`.
outputs:
  dwi: {dtype: float32, summary: "(x, y, z, volume), with the b0 volumes first."}
  mask: {dtype: uint8, summary: 1 inside the ellipsoid.}
params:
  shape: {type: list(int32), length: 3, min: 1, default: [81, 106, 76], summary: "The voxels along x, y and z."}
  spacing: {type: float64, default: 2, min: 0.001, max: 1000, unit: mm, summary: The side of a voxel.}
  b0_volumes: {type: int32, default: 10, min: 1, max: 1000, summary: Volumes without weighting.}
  directions:
    type: int32
    default: 150
    min: 1
    max: 4096
    summary: Weighted volumes, on a Fibonacci spiral over a hemisphere.
  b_value: {type: float64, default: 2000, min: 100, max: 100000, unit: s/mm^2, summary: The weighting.}
  noise:
    type: float64
    default: 33.333333333333336
    min: 0
    max: 1.0e+6
    summary: The sigma of the Rician noise; by default a thirtieth of the signal without weighting.
  random_seed: {type: int64, default: 1, min: 0, summary: "One seed gives one scan, whatever the slabs."}
jobs: [phantom]
