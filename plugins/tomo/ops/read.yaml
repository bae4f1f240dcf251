summary: Read a raw scan from a DataExchange or NXtomo file, or from TIFF files.
description: >
  Frames keep the file's type and order. Any part of the scan can be named by its path, which also serves for files
  that follow neither layout. Missing flats count as 1 and missing darks as 0, with a warning. The step reports
  the numbers of frames, and the `energy`, `distance` and `pixel_size` that the file gives.
outputs:
  projections: {summary: "(angle, row, column), with the angles in radians as coordinates."}
  flats: {summary: "(frame, row, column): the beam without the sample."}
  darks: {summary: "(frame, row, column): the detector without the beam."}
params:
  path:
    type: input_path
    summary: An HDF5 file; or TIFF projections, as a folder, a pattern like scan/tomo_*.tif or one file of many pages.
  data_path:
    type: string
    optional: true
    summary: The dataset of the frames, as (frame, row, column). With TIFF, a file, a folder or a pattern like tomo_*.tif.
  flats_path: {type: string, optional: true, summary: "The dataset, or the TIFF files, of the flats."}
  darks_path: {type: string, optional: true, summary: "The dataset, or the TIFF files, of the darks."}
  image_key_path:
    type: string
    optional: true
    summary: The dataset that marks each frame as 0 projection, 1 flat, 2 dark or 3 invalid.
  angles_path: {type: string, optional: true, summary: The dataset of the angles.}
  angles:
    type: [list(float64), input_path]
    optional: true
    summary: In place of the file's angles, a list or a text or NPY file, with one for each projection or frame.
  angle_range:
    type: list(float64)
    optional: true
    summary: In place of the file's angles, the first and last of evenly spaced ones.
  endpoint:
    type: bool
    optional: true
    summary: If false, the last projection lies one step before the end of `angle_range`. True by default.
  angle_unit:
    type: string
    optional: true
    choices: [degrees, radians]
    summary: By default what the file says of its own angles, or else degrees.
  pixel_size: {type: float64, optional: true, unit: m, summary: The side of a pixel; by default the file's.}
  rows: {type: list(int64), optional: true, summary: "[first, end]: read the rows from first up to, but without, end."}
  columns: {type: list(int64), optional: true, summary: "[first, end] of the columns to read."}
  exclude_projections:
    type: any
    optional: true
    summary: "Projections to leave out, counted from 0: an index, or a list of indices and [first, end] ranges."
  exclude_flats: {type: any, optional: true, summary: "Likewise, counted among the flats."}
  exclude_darks: {type: any, optional: true, summary: "Likewise, counted among the darks."}
  angle_stride: {type: int64, default: 1, min: 1, summary: "Take every n-th projection, from the first."}
  average_references:
    type: bool
    choices: [robust]
    default: false
    summary: >-
      Give the mean flat and the mean dark, one float32 frame each, which saves memory on the device. `robust` leaves
      zingers out of the means.
  group_rows:
    type: int32
    default: 1
    min: 1
    max: 64
    summary: Above 1, give (frame, group, row in the group, column), so that tomo.bin can stream along the rows.
