summary: Write a simulation's summary or series as a table, with a row for each replicate and record.
inputs:
  records: {dtype: float64, rank: [2, 3], summary: The output `summary` or `series` of genetics.simulate.}
params:
  path: {type: output_path, summary: "Separated by tabs, or by commas if the name ends in .csv."}
