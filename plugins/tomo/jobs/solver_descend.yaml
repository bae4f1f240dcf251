summary: Takes a step of SIRT.
source: kernels/iterative/descend.cu
entry: descend
args: [sweep, estimate, pulls, coverages, least_coverage, bounds]
macros:
  SWEEP_THREADS: {values: [1, 128, 256], default: 256, summary: Threads that share a line.}
block: [SWEEP_THREADS]
grid: [slices, blocks]
shipped:
  cpu: {SWEEP_THREADS: 1}
