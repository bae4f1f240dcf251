summary: The path from each receiver back to its source.
description: >
  There is a list for each field and receiver, in that order, with points about half a cell apart. It is empty if
  the receiver was not reached.
inputs:
  times: {dtype: [float32, float64], rank: [2, 3, 4], summary: "One field, or a batch along the axis `source`."}
outputs:
  rays: {dtype: float64, rank: 3, ragged: true, summary: "Points in the step's `coordinates`."}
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
jobs: [rays]
