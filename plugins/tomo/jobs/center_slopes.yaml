summary: Lays the half turn's slopes out for the transform.
source: kernels/center_prepare.cu
entry: center_slopes
args: [half_turn, stripes, image, bins, width, length, middle, radius]
macros:
  BLOCK: {values: [32, 128, 256], default: 128, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(length, BLOCK)", "2 * bins"]
