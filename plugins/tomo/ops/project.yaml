summary: Project slices into sinograms, by the exact transpose of tomo.backproject's interpolation.
description: >
  Each pixel shares its value between the two bins nearest to its middle, so attenuation per pixel becomes attenuation
  along each ray. Voxels that are not finite count as zero, and are reported in `unusable_voxels`.
inputs:
  volume: {dtype: float32, rank: 3, summary: "Square slices as (slice, row, column), with the axis in their middle."}
  center: {dtype: float64, rank: [0, 1], memory: host, optional: true, summary: "From tomo.center: one centre, or one a row."}
  like: {rank: 3, optional: true, summary: A scan whose angles and width serve where no parameter gives them.}
outputs:
  sinogram: {dtype: float32, rank: 3, summary: "Attenuation as (angle, row, column), with its angles."}
params:
  angles: {type: [list(float64), input_path], optional: true, summary: "A list, or a text or NPY file, of angles in any order."}
  angle_range: {type: list(float64), optional: true, summary: "In place of `angles`, the first and last of evenly spaced angles."}
  projections: {type: int32, min: 1, max: 1000000, optional: true, summary: How many angles `angle_range` has.}
  endpoint: {type: bool, optional: true, summary: "If false, the last angle lies one step before the range's end. True by default."}
  angle_unit: {type: string, default: degrees, choices: [degrees, radians], summary: The unit of the angles.}
  columns: {type: int32, min: 1, max: 65536, optional: true, summary: "The detector's width; that of `like`, or else of a slice, if unset."}
  center: {type: float64, min: -100000, max: 100000, optional: true, unit: pixels, summary: "The column of the axis, in place of the input; the middle if unset."}
jobs: [slice_peaks, stage_slices, project, unstage]
