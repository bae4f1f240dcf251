summary: Makes each key stand for twice as many along its row.
source: kernels/rank/runs.cu
entry: double_span
args: [keys, doubled, count, span]
macros:
  BLOCK: {values: [8, 128, 256], default: 256, summary: Threads per block.}
  WIDTH: {values: [1, 4, 32], summary: Neighbouring columns that a thread has.}
block: [BLOCK]
grid: ["ceil_div(count, WIDTH * BLOCK)"]
verify: bitwise
shipped:
  cpu: [{BLOCK: 8, WIDTH: 32}]
