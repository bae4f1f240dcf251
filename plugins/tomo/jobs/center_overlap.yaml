summary: Compares the halves of a full turn, one mirrored, about every half pixel.
source: kernels/center_overlap.cu
entry: center_overlap
args: [features, matches, lines_per_sector, width]
macros:
  BLOCK: {values: [32, 128, 256], default: 128, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(2 * width - 1, BLOCK)", sectors]
