summary: Makes half a step of Householder's reduction of a symmetric matrix.
source: kernels/regression/tridiagonalize.cu
entry: tridiagonalize
args: [matrix, products, bands, order, stride, step, updates]
macros:
  BLOCK: {values: [32, 128, 256], default: 128, summary: Threads per block.}
  LANES: {values: [1, 32], default: 32, summary: Threads that share a row.}
block: [BLOCK]
grid: ["ceil_div((order - step - 1) * LANES, BLOCK)"]
shipped:
  cpu: [{BLOCK: 32, LANES: 1}]
