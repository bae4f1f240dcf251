summary: Finds what each ray misses.
source: kernels/iterative/residual.cu
entry: residual
args: [sweep, data, projected, weights, lengths, earlier, novelty, out]
macros:
  SWEEP_THREADS: {values: [1, 128, 256], default: 256, summary: Threads that share a line.}
block: [SWEEP_THREADS]
grid: [slices, blocks]
shipped:
  cpu: {SWEEP_THREADS: 1}
