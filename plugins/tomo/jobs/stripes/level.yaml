summary: Divides each sorted column by its gain, or replaces it by its filtered copy.
source: kernels/stripes/level.cu
entry: stripes_level
args: [batch, values, filtered, levellings]
macros:
  LANES: {values: [1, 32], default: 32, summary: Threads that share a column.}
block: [128]
grid: ["ceil_div(rows * columns * LANES, 128)"]
shipped:
  cpu: [{LANES: 1}]
