summary: Samples the phantom at the middles of the voxels.
source: kernels/phantom.cu
entry: phantom_volume
args: [ellipsoids, result, bodies, width, first_z]
macros:
  BLOCK: {values: [1, 64, 128], default: 128, summary: Threads per block.}
  COLUMNS: {values: [4, 8, 32], default: 8, summary: Columns of a row that a thread computes.}
block: [BLOCK]
grid: ["lines * ceil_div(width, BLOCK * COLUMNS)"]
shipped:
  cpu: [{BLOCK: 1, COLUMNS: 32}]
