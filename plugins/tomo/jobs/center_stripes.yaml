summary: Measures the stripes of the half turn.
source: kernels/center_prepare.cu
entry: center_stripes
args: [half_turn, stripes, bins, width]
macros:
  BLOCK: {values: [32, 128, 256], default: 32, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(width, BLOCK)"]
