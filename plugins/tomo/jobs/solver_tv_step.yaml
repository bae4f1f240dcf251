summary: Takes total variation's primal step.
source: kernels/iterative/tv_step.cu
entry: tv_step
args: [sweep, estimate, pulls, dual_x, dual_y, forces, coverages, factors, added_coverage, step, bounds]
macros:
  SWEEP_THREADS: {values: [1, 128, 256], default: 256, summary: Threads that share a line.}
block: [SWEEP_THREADS]
grid: [slices, blocks]
shipped:
  cpu: {SWEEP_THREADS: 1}
