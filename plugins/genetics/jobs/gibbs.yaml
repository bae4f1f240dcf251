summary: Advances the Gibbs chains of ridge regression.
source: kernels/regression/gibbs.cu
entry: gibbs
args: [components, directions, by_line, is_upper, work, means, trace, model, begin, end]
macros:
  BLOCK: {values: [1, 64, 256, 640, 1024], default: 640, summary: Threads that share a chain.}
block: [BLOCK]
grid: [chains]
shipped:
  cpu: [{BLOCK: 1}]
