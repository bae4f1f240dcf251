summary: Write arrival times as a text table, with the names of the sources and receivers.
inputs:
  arrivals: {dtype: [float32, float64], rank: 2, summary: From eikonal.arrivals.}
params:
  path: {type: output_path, summary: "Commas separate the cells if it ends in .csv, else tabs."}
  layout:
    type: string
    default: matrix
    choices: [matrix, pairs]
    summary: "A row for each source and a column for each receiver; or the columns source, receiver and time."
