# Where streamlines start, and how they go on.
inputs:
  seeds:
    optional: true
    dtype: [bool, real]
    memory: host
    rank: [2, 3, 4]
    summary: "A mask on any grid, or points in RAS+ mm as (point, xyz)."
  stop_map:
    optional: true
    dtype: [bool, real]
    rank: [3, 4]
    summary: "An image on any grid, such as FA or a mask."
params:
  seeds_per_axis: {type: int32, optional: true, min: 1, max: 1000, summary: "A lattice in each voxel of the mask. 1, the voxel's centre, if no number is given."}
  seeds_per_voxel: {type: int32, optional: true, min: 1, max: 1000000000, summary: Random points in each voxel of the mask.}
  seed_count: {type: int64, optional: true, min: 1, max: 1000000000000, summary: Random points in the whole mask.}
  seed_threshold: {type: float64, default: 0, min: 0, summary: The mask is the voxels of `seeds` above this.}
  seed_table: {type: input_path, optional: true, summary: "In place of `seeds`, a text table of x, y and z in RAS+ mm."}
  max_peaks: {type: int32, default: 16, min: 1, max: 16, summary: "Streamlines from one seed point, one for each of its largest peaks."}
  step_mm: {type: float64, optional: true, min: 1.0e-9, unit: mm, summary: The length of a step; half the shortest side of a voxel if unset.}
  max_angle: {type: float64, default: 60, min: 0, max: 90, unit: degrees, summary: The largest turn from one step to the next.}
  max_steps: {type: int32, default: 500, min: 1, max: 100000, summary: The most steps in each direction from the seed point.}
  stop_threshold: {type: float64, default: 0.15, summary: A streamline goes on while the stop map is above this.}
  random_seed: {type: int64, default: 1, min: 0, summary: One seed gives one result.}
jobs: [track_seeds, track_starts, track_list, track_points, prefix_sum]
