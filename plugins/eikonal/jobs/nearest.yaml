summary: Keeps, for each node, the earliest of several fields and its label.
source: kernels/nearest.cu
entry: keep_nearest
args: [grid, fields, field_count, is_first, candidates, times, labels]
macros:
  BLOCK: {values: [1, 128, 256], default: 256, summary: Threads per block.}
  RUN: {values: [4, 8, 16, 1024], default: 8, summary: Nodes per thread.}
constraints: ["(BLOCK == 1) == (RUN == 1024)"]
block: [BLOCK]
grid: ["ceil_div(nodes, BLOCK * RUN)"]
shipped:
  cpu: [{BLOCK: 1, RUN: 1024}]
