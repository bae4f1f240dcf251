summary: Copies slices into or out of the solver's grid.
source: kernels/iterative/place.cu
entry: place
args: [sweep, from, from_side, factors, to]
macros:
  SWEEP_THREADS: {values: [1, 128, 256], default: 256, summary: Threads that share a line.}
block: [SWEEP_THREADS]
grid: [slices, blocks]
shipped:
  cpu: {SWEEP_THREADS: 1}
