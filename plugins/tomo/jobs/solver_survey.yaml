summary: Measures each slice's sinogram, for its margin and its regularization.
source: kernels/iterative/survey.cu
entry: survey
args: [sweep, measured]
macros:
  SWEEP_THREADS: {values: [1, 128, 256], default: 256, summary: Threads that share a line.}
block: [SWEEP_THREADS]
grid: [slices, blocks]
shipped:
  cpu: {SWEEP_THREADS: 1}
