# The points at which times are read.
inputs:
  times: {dtype: [float32, float64], rank: [2, 3, 4], summary: "One field, or a batch along the axis `source`."}
params:
  receiver: {type: any, optional: true, summary: "A point, such as [0, 12.5], or a list of points."}
  receiver_table: {type: input_path, optional: true, summary: "A text table of points, with their names if it has them."}
