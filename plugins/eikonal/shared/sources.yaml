# The points at which fronts start.
params:
  source: {type: any, optional: true, summary: "A point, such as [0, 12.5], or a list of points."}
  source_table:
    type: input_path
    optional: true
    summary: "A text table of points. Optional columns: name, start and label."
  start:
    type: [float64, list(float64)]
    optional: true
    summary: "When the points start: one time, or one for each. It adds to a table's."
