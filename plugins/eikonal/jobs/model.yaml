summary: Fills a grid with a synthetic speed model.
source: kernels/model.cu
entry: make_model
args: [grid, speed]
macros:
  BLOCK: {values: [1, 128, 256], default: 256, summary: Threads per block.}
  RUN: {values: [4, 8, 16, 1024], default: 8, summary: Nodes per thread.}
constraints: ["(BLOCK == 1) == (RUN == 1024)"]
block: [BLOCK]
grid: ["ceil_div(nodes, BLOCK * RUN)"]
shipped:
  cpu: [{BLOCK: 1, RUN: 1024}]
