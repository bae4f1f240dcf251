summary: Adds up each column's roughness, and takes its median across the columns.
source: kernels/stripes/roughness.cu
entry: stripes_roughness
args: [batch, surveys, stretches, window, roughness]
macros:
  ROUGHNESS_THREADS: {values: [1, 128, 256], default: 128, summary: Threads per block.}
  ROUGHNESS_SPAN: {values: [64, 256], summary: Columns that a block takes.}
block: [ROUGHNESS_THREADS]
grid: ["ceil_div(columns, ROUGHNESS_SPAN)", rows]
shared_bytes: 4 * (ROUGHNESS_SPAN + window)
shipped:
  cpu: [{ROUGHNESS_THREADS: 1, ROUGHNESS_SPAN: 256}]
