summary: Count the streamlines between each two labels, and write the matrix as a table.
description: >
  The matrix is symmetric, with the labels as its first row and column. The step reports `labels`, the streamlines
  `assigned` and `unassigned`, and `unassigned_ends`.
inputs:
  streamlines: {dtype: float32, ragged: true, summary: Points in RAS+ mm.}
  labels: {dtype: [bool, real], memory: host, summary: "Whole numbers on any grid, with 0 as the background."}
params:
  path: {type: output_path, endings: [.csv, .tsv], summary: The counts.}
  lengths_path: {type: output_path, optional: true, endings: [.csv, .tsv], summary: A second table with the mean lengths in mm.}
  radius:
    type: float64
    default: 0
    min: 0
    max: 20
    unit: mm
    summary: An end in an unlabelled voxel takes the nearest labelled voxel whose centre is within this distance.
  ignore_labels: {type: list(int64), default: [], summary: "Labels that count as background, such as white matter's."}
jobs: [connectome]
