summary: Scales and interleaves the slices of a group as the forward projector reads them.
source: kernels/project/stage.cu
entry: stage_slices
args: [casting, volume, flaws, counted_begin, counted_end]
macros:
  STAGE_THREADS: {values: [1, 128, 256, 512], default: 512, summary: Threads that share a row.}
block: [STAGE_THREADS]
grid: [lines, groups]
shipped:
  cpu: {STAGE_THREADS: 1}
