summary: Write rays as a text table, with a row for each point.
inputs:
  rays: {dtype: float64, rank: 3, ragged: true, summary: From eikonal.rays.}
params:
  path: {type: output_path, summary: "Commas separate the cells if it ends in .csv, else tabs."}
