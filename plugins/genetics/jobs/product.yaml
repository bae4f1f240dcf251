summary: Multiplies two matrices of doubles.
source: kernels/regression/product.cu
entry: product
args: [left, right, result, rows, columns, depth, row_stride, depth_stride]
macros:
  BLOCK: {values: [32, 128, 256], default: 128, summary: Threads per block.}
  WIDTH: {values: [2, 4, 8], default: 4, summary: "Columns of a thread's tile, which has four rows."}
block: [BLOCK]
grid: ["ceil_div(ceil_div(rows, 4) * (columns / WIDTH), BLOCK)"]
shipped:
  cpu: [{BLOCK: 32, WIDTH: 8}]
