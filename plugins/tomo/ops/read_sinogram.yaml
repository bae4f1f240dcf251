summary: Read sinograms from an array file, and give them their angles.
outputs:
  sinogram: {summary: "float32 (angle, row, column), with the angles in radians as coordinates."}
params:
  path:
    type: input_path
    summary: An NPY, HDF5 or TIFF file, or a folder of TIFF files, as (angle, column) or (angle, row, column).
  dataset:
    type: string
    optional: true
    summary: The dataset in an HDF5 file; by default the only one, or the NeXus default signal.
  angles:
    type: [list(float64), input_path]
    optional: true
    summary: A list, or a text or NPY file, with one angle for each projection.
  angle_range:
    type: list(float64)
    optional: true
    summary: In place of `angles`, the first and last of evenly spaced angles.
  endpoint:
    type: bool
    optional: true
    summary: If false, the last projection lies one step before the end of `angle_range`. True by default.
  angle_unit: {type: string, default: degrees, choices: [degrees, radians], summary: The unit of the angles.}
  rows: {type: list(int64), optional: true, summary: "[first, end]: read the rows from first up to, but without, end."}
  columns: {type: list(int64), optional: true, summary: "[first, end] of the columns to read."}
