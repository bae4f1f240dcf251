summary: Track by residual bootstrap.
description: >
  At each step the residuals of a fit to the signal are resampled, and the streamline follows the nearest peak of the
  ODF that results. The step reports `streamlines`, `points`, `mean_length_mm`, and why their halves ended.
inputs:
  dwi: {dtype: float32, rank: 4, summary: "From tract.read, with one shell."}
  seeds:
    optional: true
    memory: host
    rank: [2, 3, 4]
    summary: "A mask on any grid, or points in RAS+ mm as (point, xyz)."
  stop_map:
    optional: true
    dtype: [bool, uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32, float64]
    rank: [3, 4]
    summary: "An image on any grid, such as FA or a mask."
outputs:
  streamlines: {dtype: float32, ragged: true, summary: "Points in RAS+ mm, in the order of the seed points."}
params:
  model: {type: string, default: csa, choices: [csa, opdt], summary: The model of the ODF.}
  sh_order:
    type: int32
    optional: true
    min: 2
    max: 20
    summary: The order of the harmonics. Unset, it is 6, or 4 with fewer than 35 directions, or 2 with fewer than 19.
  smoothing: {type: float64, default: 0.006, min: 0, summary: The weight of the Laplace-Beltrami penalty.}
  min_signal: {type: float64, default: 1, min: 1.0e-15, max: 1.0e+15, summary: Lower signals are raised to this.}
  attempts: {type: int32, default: 5, min: 1, max: 255, summary: The most draws for one step.}
  retry:
    type: string
    default: no_peak
    choices: [no_peak, no_peak_or_turn]
    summary: "Draw again only if there is no peak, as DIPY does, or also if the turn is too sharp, as cuslines does."
  seeds_per_axis: {type: int32, optional: true, min: 1, max: 1000, summary: "A lattice in each voxel of the mask. 1, the voxel's centre, if no number is given."}
  seeds_per_voxel: {type: int32, optional: true, min: 1, max: 1000000000, summary: Random points in each voxel of the mask.}
  seed_count: {type: int64, optional: true, min: 1, max: 1000000000000, summary: Random points in the whole mask.}
  seed_threshold: {type: float64, default: 0, min: 0, summary: The mask is the voxels of `seeds` above this.}
  seed_table: {type: input_path, optional: true, summary: "In place of `seeds`, a text file of x, y and z in RAS+ mm."}
  max_peaks: {type: int32, default: 16, min: 1, max: 16, summary: "Streamlines from one seed point, one for each of its largest peaks."}
  step_mm: {type: float64, optional: true, min: 1.0e-9, unit: mm, summary: The length of a step; half the shortest side of a voxel if unset.}
  max_angle: {type: float64, default: 60, min: 0, max: 90, unit: degrees, summary: The largest turn from one step to the next.}
  max_steps: {type: int32, default: 500, min: 1, max: 100000, summary: The most steps in each direction from the seed point.}
  stop_threshold: {type: float64, default: 0.15, summary: A streamline goes on while the stop map is above this.}
  random_seed: {type: int64, default: 1, min: 0, summary: One seed gives one result.}
  sphere:
    type: [int32, input_path]
    default: 362
    min: 6
    max: 4096
    summary: The number of directions on a hemisphere, or a file of them.
  pmf_threshold: {type: float64, default: 0, min: 0, max: 1, summary: Values of the ODF below this share of its largest count as 0.}
  relative_peak_threshold: {type: float64, default: 0.25, min: 0, max: 1, summary: "The least height of a peak, as a share of the largest's."}
  min_separation_angle: {type: float64, default: 45, min: 0, max: 90, unit: degrees, summary: A peak nearer to a larger one is dropped.}
jobs: [track, track_magnitude, track_field, track_seeds, track_starts, track_list, track_points, prefix_sum]
