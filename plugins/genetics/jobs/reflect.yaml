summary: Multiplies the reflections of that reduction together.
source: kernels/regression/reflect.cu
entry: reflect
args: [matrix, work, vectors, order, stride]
macros:
  BLOCK: {values: [32, 128, 256], default: 128, summary: Threads per block.}
  LANES: {values: [1, 32], default: 32, summary: Threads that share a row.}
block: [BLOCK]
grid: ["ceil_div(order * LANES, BLOCK)"]
shipped:
  cpu: [{BLOCK: 32, LANES: 1}]
