summary: Turns the forward projector's sums into rows of the sinogram.
source: kernels/project/unstage.cu
entry: unstage
args: [casting, sinogram, rows, columns]
macros:
  STAGE_THREADS: {values: [1, 128, 256, 512], default: 128, summary: Threads that share a projection.}
block: [STAGE_THREADS]
grid: [projections, groups]
shipped:
  cuda: [{STAGE_THREADS: 256, when: LANES > 32}]
  cpu: {STAGE_THREADS: 1}
