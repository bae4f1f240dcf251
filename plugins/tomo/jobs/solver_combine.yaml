summary: Adds a multiple of one field to another.
source: kernels/iterative/combine.cu
entry: combine
args: [sweep, first, factors, second, weights, out]
macros:
  SWEEP_THREADS: {values: [1, 128, 256], default: 256, summary: Threads that share a line.}
block: [SWEEP_THREADS]
grid: [slices, blocks]
shipped:
  cpu: {SWEEP_THREADS: 1}
