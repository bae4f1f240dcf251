summary: Takes total variation's dual step.
source: kernels/iterative/tv_dual.cu
entry: tv_dual
args: [sweep, estimate, dual_x, dual_y, factors]
macros:
  SWEEP_THREADS: {values: [1, 128, 256], default: 256, summary: Threads that share a line.}
block: [SWEEP_THREADS]
grid: [slices, blocks]
shipped:
  cpu: {SWEEP_THREADS: 1}
