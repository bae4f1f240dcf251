summary: Makes the data that a solver fits.
source: kernels/iterative/prepare.cu
entry: prepare
args: [sweep, measured, lengths, out, directions, centers, side, margin, adds_ripple]
macros:
  SWEEP_THREADS: {values: [1, 128, 256], default: 256, summary: Threads that share a line.}
block: [SWEEP_THREADS]
grid: [slices, blocks]
shipped:
  cpu: {SWEEP_THREADS: 1}
