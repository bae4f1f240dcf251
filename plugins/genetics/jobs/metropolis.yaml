summary: Advances Metropolis chains on a pipeline's own log-likelihood.
source: kernels/sampling/metropolis.cu
entry: run_chains
args: [states, tallies, trace, unknowns, data, data_size, schedule, begin, end]
macros:
  BLOCK: {values: [1, 32, 64, 128], default: 32, summary: Chains per block.}
block: [BLOCK]
grid: ["ceil_div(chains, BLOCK)"]
shipped:
  cpu: [{BLOCK: 1}]
