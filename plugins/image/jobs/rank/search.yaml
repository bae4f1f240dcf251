summary: Finds one rank of each window by bisection, for footprints too large for a network.
source: kernels/rank/search.cu
entry: search_rank
args: [keys, results, padded, runs, run_count, rule, rank]
macros:
  BLOCK: {values: [8, 128, 256], default: 256, summary: Threads per block.}
  WIDTH: {values: [1, 4, 32], summary: Neighbouring columns that a thread has.}
block: [BLOCK]
grid: ["ceil_div(row_count * ceil_div(column_count, WIDTH), BLOCK)"]
verify: bitwise
shipped:
  cpu: [{BLOCK: 8, WIDTH: 32}]
