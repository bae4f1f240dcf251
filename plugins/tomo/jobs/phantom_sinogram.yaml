summary: Computes the phantom's line integrals.
source: kernels/phantom.cu
entry: phantom_sinogram
args: [ellipsoids, directions, result, bodies, rows, width, first_z, center]
macros:
  BLOCK: {values: [1, 64, 128], default: 128, summary: Threads per block.}
  COLUMNS: {values: [4, 8, 32], default: 8, summary: Columns of a row that a thread computes.}
block: [BLOCK]
grid: ["lines * ceil_div(width, BLOCK * COLUMNS)"]
shipped:
  cpu: [{BLOCK: 1, COLUMNS: 32}]
