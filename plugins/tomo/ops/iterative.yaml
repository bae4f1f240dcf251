summary: Reconstruct slices by SIRT, CGLS or total variation, in attenuation per pixel.
description: >
  The geometry and the units are those of tomo.fbp. Each slice is solved alone. The step reports `residuals`, the misfit
  relative to the data at the start and after each iteration, and the last of them as `residual`.
inputs:
  sinogram: {dtype: float32, rank: 3, summary: "Attenuation as (angle, row, column), with its angles."}
  center: {dtype: float64, rank: [0, 1], memory: host, summary: "From tomo.center: one centre, or one a row."}
  initial: {dtype: float32, rank: 3, optional: true, summary: "Slices to start from, with the shape of the result."}
outputs:
  volume: {dtype: float32, rank: 3, summary: "The slices, as (slice, row, column)."}
params:
  algorithm:
    type: string
    default: sirt
    choices: [sirt, cgls, tv]
    summary: SIRT is smooth and slow to converge, CGLS quick, and total variation best for few or noisy projections.
  iterations: {type: int32, min: 1, max: 100000, optional: true, summary: "If unset, 200 of sirt, 20 of cgls or 100 of tv."}
  start: {type: string, default: zero, choices: [zero, fbp], summary: Where to start if there is no input `initial`.}
  min_value: {type: float32, optional: true, unit: 1/pixel, summary: "No voxel goes below this; not for cgls."}
  max_value: {type: float32, optional: true, unit: 1/pixel, summary: "No voxel goes above this; not for cgls."}
  regularization:
    type: float64
    optional: true
    min: 0
    max: 1000000
    summary: For tv, how strongly it flattens, relative to the roughness of each slice's sinogram; 1 if unset.
  margin:
    type: float64
    choices: [auto]
    default: auto
    min: 0
    max: 1
    summary: >
      Room on each side for an object wider than the field, as a share of the field. `auto` gives 0.125 to the slices
      whose sinograms do not fall to zero at the edges, and 0 to the others.
  ripple:
    type: bool
    optional: true
    summary: Whether the data get the projector's ripple, which prevents moire. True unless they come from tomo.project.
  plot_path: {type: output_path, endings: [.png], optional: true, summary: A PNG of the residual by iteration.}
  half_acquisition: {type: bool, optional: true, summary: As in tomo.fbp.}
  size: {type: int32, min: 1, max: 32768, optional: true, unit: pixels, summary: "The side of a slice; if unset, what tomo.fbp gives."}
  mask: {type: [bool, float64], default: false, summary: "As in tomo.fbp; it is applied to the result."}
  mask_value: {type: float32, choices: [nan], default: 0, summary: The value outside the mask.}
  filter:
    type: string
    default: hann
    choices: [ramp, shepp-logan, shepp_logan, cosine, hamming, hann]
    summary: "For `start: fbp`, as in tomo.fbp."
  padding: {type: string, default: edge, choices: [edge, zero], summary: "For `start: fbp`, as in tomo.fbp."}
  weighting: {type: string, default: covered, choices: [uniform, gaps, covered], summary: "For `start: fbp`, as in tomo.fbp."}
jobs: [filter_pack, filter_multiply, filter_unpack, mask, stage, backproject, stage_slices, project, unstage,
       solver_survey, solver_prepare, solver_place, solver_residual, solver_descend, solver_products,
       solver_combine, solver_tv_dual, solver_tv_step]
