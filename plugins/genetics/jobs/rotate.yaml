summary: Applies the rotations of the QL algorithm to the eigenvectors.
source: kernels/regression/rotate.cu
entry: rotate
args: [vectors, runs, rotations, run_count, stride]
macros:
  BLOCK: {values: [1, 32], default: 32, summary: Threads per block.}
  WIDTH: {values: [1, 16], default: 1, summary: Columns per thread.}
  BATCH: {values: [1, 8, 16], default: 16, summary: Rows that are loaded together.}
block: [BLOCK]
grid: ["ceil_div(stride, BLOCK * WIDTH)"]
shipped:
  cpu: [{BLOCK: 1, WIDTH: 16, BATCH: 1}]
