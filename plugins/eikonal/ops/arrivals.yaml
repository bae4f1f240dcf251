summary: The time from each source at each receiver.
description: >
  Receivers between nodes are interpolated from the corners that a front reached. One whose nearest node was not
  reached gets +inf.
inputs:
  times: {dtype: [float32, float64], rank: [2, 3, 4], summary: "One field, or a batch along the axis `source`."}
outputs:
  arrivals: {dtype: [float32, float64], rank: 2, summary: "The times, as (source, receiver)."}
params:
  receiver: {type: any, optional: true, summary: "A point, such as [0, 12.5], or a list of points."}
  receiver_table: {type: input_path, optional: true, summary: "A text table of points, with their names if it has them."}
  coordinates:
    type: string
    default: index
    choices: [index, physical, world]
    summary: "Points are indices, which may be fractional; or origin + index * spacing; or in the affine's space."
  columns:
    type: list(string)
    optional: true
    summary: "The table's column for each axis. By default the axes' names, else i, j and k."
jobs: [arrivals]
