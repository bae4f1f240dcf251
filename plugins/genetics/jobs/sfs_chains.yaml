summary: Advances Metropolis chains on the likelihood of a site frequency spectrum.
source: kernels/sampling/sfs_chains.cu
entry: run_chains
args: [states, tallies, trace, unknowns, data, data_size, schedule, begin, end]
macros:
  BLOCK: {values: [1, 32, 64, 128], default: 32, summary: Chains per block.}
block: [BLOCK]
grid: ["ceil_div(chains, BLOCK)"]
shipped:
  cpu: [{BLOCK: 1}]
