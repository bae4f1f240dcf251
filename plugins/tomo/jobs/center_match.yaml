summary: Compares the rows that meet at the joins, for every half pixel.
source: kernels/center_search.cu
entry: center_match
args: [joins, matches, width]
macros:
  BLOCK: {values: [32, 128, 256], default: 32, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(2 * width - 1, BLOCK)"]
