summary: Extends the half turn to the two opposite views at its ends.
source: kernels/center_prepare.cu
entry: center_views
args: [half_turn, stripes, views, bins, width, span]
macros:
  BLOCK: {values: [32, 128, 256], default: 128, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(width, BLOCK)", 2]
