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
  spectrum_table: {type: input_path, optional: true, summary: "The same n + 1 numbers as a text file, in place of the input; a column of the copies may come first."}
  folded: {type: bool, default: false, summary: "Pool k with n - k copies, where the derived allele is not known."}
jobs: [sfs_table, sfs_chains]
include: [shared/chains.yaml]
