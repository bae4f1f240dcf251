summary: Takes the trimmed mean of each sorted column, and of its filtered copy.
source: kernels/stripes/level.cu
entry: stripes_means
args: [batch, values, filtered, means]
macros:
  LANES: {values: [1, 32], default: 32, summary: Threads that share a column.}
block: [128]
grid: ["ceil_div(rows * columns * LANES, 128)"]
shipped:
  cpu: [{LANES: 1}]
