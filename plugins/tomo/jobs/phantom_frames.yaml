summary: Computes the counts that a detector records.
source: kernels/phantom.cu
entry: phantom_frames
args: [ellipsoids, directions, result, bodies, rows, width, first_z, center, first_frame, first_row, photons,
       dark, unevenness, noise, seed]
macros:
  BLOCK: {values: [1, 64, 128], default: 128, summary: Threads per block.}
  COLUMNS: {values: [4, 8, 32], default: 8, summary: Columns of a row that a thread computes.}
block: [BLOCK]
grid: ["lines * ceil_div(width, BLOCK * COLUMNS)"]
shipped:
  cpu: [{BLOCK: 1, COLUMNS: 32}]
