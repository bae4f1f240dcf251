summary: Makes each key stand for twice as many along its row.
source: kernels/rank/runs.cu
entry: double_span
args: [keys, doubled, count, span]
macros:
  BLOCK: {values: [8, 128, 256], default: 256, summary: Threads per block.}
  WIDTH: {values: [1, 2, 4, 8, 32], summary: Columns that a thread has.}
  GAP: {values: [1, 32], summary: How far they lie apart.}
constraints: [WIDTH * GAP <= 256]
block: [BLOCK]
grid: ["ceil_div(ceil_div(count, WIDTH * GAP) * GAP, BLOCK)"]
verify: bitwise
shipped:
  cuda: [{WIDTH: 4, GAP: 32}]
  cpu: [{BLOCK: 8, WIDTH: 32}]
