summary: Copies samples as keys, with the border around them.
source: kernels/rank/pad.cu
entry: pad_keys
args: [samples, padded, items, planes, rows, columns, rule]
macros:
  BLOCK: {values: [8, 128, 256], default: 256, summary: Threads per block.}
  WIDTH: {values: [1, 2, 4, 8, 32], summary: Columns that a thread has.}
  GAP: {values: [1, 32], summary: How far they lie apart.}
constraints: [WIDTH * GAP <= 256]
block: [BLOCK]
grid: ["ceil_div(row_count * ceil_div(column_count, WIDTH * GAP) * GAP, BLOCK)"]
verify: bitwise
shipped:
  cuda: [{WIDTH: 4, GAP: 32, when: row_length >= 64}]
  cpu: [{BLOCK: 8, WIDTH: 32}]
