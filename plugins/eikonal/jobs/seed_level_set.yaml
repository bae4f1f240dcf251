summary: Makes sources of the nodes beside a level set's boundary.
source: kernels/seed_level_set.cu
entry: seed_level_set
args: [grid, queue, image, level, speed, times]
macros:
  BLOCK: {values: [1, 128, 256], default: 256, summary: Threads per block.}
  RUN: {values: [4, 8, 16, 1024], default: 8, summary: Nodes per thread.}
constraints: ["(BLOCK == 1) == (RUN == 1024)"]
block: [BLOCK]
grid: ["ceil_div(nodes, BLOCK * RUN)"]
shipped:
  cpu: [{BLOCK: 1, RUN: 1024}]
