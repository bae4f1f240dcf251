summary: Takes the least key of a long window along one axis.
source: kernels/rank/lines.cu
entry: sweep_lines
args: [samples, results, items, planes, rows, columns, rule, window]
macros:
  BLOCK: {values: [8, 128, 256], default: 128, summary: Threads per block.}
  WIDTH: {values: [1, 2, 4, 8, 64], summary: Columns that a thread has.}
  GAP: {values: [1, 32], summary: How far they lie apart.}
  SPAN: {values: [8, 16, 32], summary: Its outputs along the axis. Shorter windows share nothing.}
constraints: [WIDTH * GAP <= 256]
block: [BLOCK]
grid: ["ceil_div(item_count * row_count * ceil_div(plane_count, SPAN) * ceil_div(column_count, WIDTH * GAP) * GAP, BLOCK)"]
verify: bitwise
shipped:
  cuda: [{SPAN: 32, when: longest >= 48}, {SPAN: 16, when: longest >= 16}]
  cpu: [{BLOCK: 8, WIDTH: 64, SPAN: 32, when: longest >= 32}, {BLOCK: 8, WIDTH: 64}]
