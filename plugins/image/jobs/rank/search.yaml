summary: Finds one rank of each window by bisection, for footprints too large for a network.
source: kernels/rank/search.cu
entry: search_rank
args: [keys, results, padded, runs, run_count, rule, rank]
macros:
  BLOCK: {values: [8, 128, 256], default: 256, summary: Threads per block.}
  WIDTH: {values: [1, 2, 4, 8, 32], summary: Columns that a thread has.}
  GAP: {values: [1, 32], summary: How far they lie apart.}
constraints: [WIDTH * GAP <= 256]
block: [BLOCK]
grid: ["ceil_div(row_count * ceil_div(column_count, WIDTH * GAP) * GAP, BLOCK)"]
verify: bitwise
shipped:
  cpu: [{BLOCK: 8, WIDTH: 32}]
