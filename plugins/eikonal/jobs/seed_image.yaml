summary: Makes sources of an image's marked nodes.
source: kernels/seed_image.cu
entry: seed_image
args: [grid, queue, image, fields, times]
macros:
  BLOCK: {values: [1, 128, 256], default: 256, summary: Threads per block.}
  RUN: {values: [4, 8, 16, 1024], default: 8, summary: Nodes per thread.}
constraints: ["(BLOCK == 1) == (RUN == 1024)"]
block: [BLOCK]
grid: ["field_count * ceil_div(nodes, BLOCK * RUN)"]
shipped:
  cpu: [{BLOCK: 1, RUN: 1024}]
