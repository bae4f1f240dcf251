summary: Plot a simulation's statistics against time, as their mean and spread over the replicates.
inputs:
  series: {dtype: float64, rank: 3, summary: The output `series` of genetics.simulate.}
params:
  path: {type: output_path, endings: [.png], summary: The picture to write.}
  statistics: {type: list(string), default: [segregating_sites, pi, mean_fitness], summary: Each gets a plot.}
