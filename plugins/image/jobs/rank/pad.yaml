summary: Copies samples as keys, with the border around them.
source: kernels/rank/pad.cu
entry: pad_keys
args: [samples, padded, items, planes, rows, columns, rule]
macros:
  BLOCK: {values: [8, 128, 256], default: 256, summary: Threads per block.}
  WIDTH: {values: [1, 4, 32], summary: Neighbouring columns that a thread has.}
block: [BLOCK]
grid: ["ceil_div(row_count * ceil_div(column_count, WIDTH), BLOCK)"]
verify: bitwise
shipped:
  cpu: [{BLOCK: 8, WIDTH: 32}]
