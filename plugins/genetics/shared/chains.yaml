# What the operations with Metropolis chains share.
params:
  chains: {type: int32, default: 64, min: 1, max: 10000000, summary: Independent chains; a GPU runs thousands in the time of one.}
  iterations: {type: int32, default: 4000, min: 1, summary: "Of each chain, with its burn-in."}
  burn_in: {type: int32, optional: true, min: 0, summary: Iterations that tune the proposal and are not kept; by default half.}
  thin: {type: int32, default: 1, min: 1, summary: Keep one iteration in this many.}
  random_seed: {type: int64, default: 0, summary: Chooses every draw.}
  path: {type: output_path, optional: true, summary: "A table with a row for each parameter: mean, sd, quantiles, R-hat and ESS."}
  trace_path: {type: output_path, optional: true, summary: A table of all draws that were kept.}
  plot_path: {type: output_path, optional: true, endings: [.png], summary: A plot of the traces of the first chains.}
