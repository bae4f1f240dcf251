summary: Gives one value to the pixels outside a circle.
source: kernels/mask.cu
entry: mask
args: [volume, masked, rows, columns, radius, value]
macros:
  MASK_THREADS: {values: [1, 64, 128, 256], default: 128, summary: Threads that share a row of a slice.}
block: [MASK_THREADS]
grid: [lines]
shipped:
  cpu: {MASK_THREADS: 1}
