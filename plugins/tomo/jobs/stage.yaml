summary: Weights, shifts and interleaves the slices of a group as the back projector reads them.
source: kernels/backproject/stage.cu
entry: stage
args: [batch, sinogram, flaws, rows, columns, counted_begin, counted_end]
macros:
  STAGE_THREADS: {values: [1, 128, 256, 512], default: 256, summary: Threads that share a projection.}
block: [STAGE_THREADS]
grid: [projections, groups]
shipped:
  cpu: {STAGE_THREADS: 1}
