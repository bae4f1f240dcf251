summary: Makes sources of points on or between nodes.
source: kernels/seed_points.cu
entry: seed_points
args: [grid, queue, sources, source_count, hold, fields, field_count, speed, times]
macros:
  BLOCK: {values: [64], summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(source_count, BLOCK)"]
