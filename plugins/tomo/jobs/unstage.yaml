summary: Turns the forward projector's sums into rows of the sinogram.
source: kernels/project/unstage.cu
entry: unstage
args: [casting, sinogram, rows, columns]
macros:
  STAGE_THREADS: {values: [1, 128, 256, 512], default: 512, summary: Threads that share a projection.}
block: [STAGE_THREADS]
grid: [projections, groups]
shipped:
  cpu: {STAGE_THREADS: 1}
