summary: Fit theta and the strength of selection to a site frequency spectrum.
description: >
  The model is a population of constant size with independent sites, at which fitness is 1, 1 + s/2 or 1 + s.
  `gamma` is 2Ns, and `theta` is 4N mu L. Linkage makes the intervals too narrow, and a change of size passes for
  selection. The step reports the posterior of both, the chains' diagnostics, and the best fit's `deviance`.
inputs:
  spectrum: {dtype: [int64, float64], rank: 1, optional: true, memory: host, summary: "Sites by their derived copies, from 0 to n."}
outputs:
  trace: {dtype: float64, summary: "(draw, chain, parameter), with theta and gamma."}
params:
  counts: {type: input_path, optional: true, summary: "The same n + 1 numbers as a text file, in place of the input."}
  folded: {type: bool, default: false, summary: "Pool k with n - k copies, where the derived allele is not known."}
  chains: {type: int32, default: 64, min: 1, max: 10000000, summary: Independent chains; a GPU runs thousands in the time of one.}
  iterations: {type: int32, default: 4000, min: 1, summary: "Of each chain, with its burn-in."}
  burn_in: {type: int32, optional: true, min: 0, summary: Iterations that tune the proposal and are not kept; by default half.}
  thin: {type: int32, default: 1, min: 1, summary: Keep one iteration in this many.}
  random_seed: {type: int64, default: 0, summary: Chooses every draw.}
  path: {type: output_path, optional: true, summary: "A table with a row for each parameter: mean, sd, quantiles, R-hat and ESS."}
  trace_table: {type: output_path, optional: true, summary: A table of all draws that were kept.}
  plot: {type: output_path, optional: true, summary: A PNG file for the traces of the first chains.}
jobs: [sfs_table, sfs_chains]
