summary: Finds each slice's inner products of two fields.
source: kernels/iterative/products.cu
entry: products
args: [sweep, first, second, weights]
macros:
  SWEEP_THREADS: {values: [1, 128, 256], default: 256, summary: Threads that share a line.}
block: [SWEEP_THREADS]
grid: [slices, blocks]
shipped:
  cpu: {SWEEP_THREADS: 1}
