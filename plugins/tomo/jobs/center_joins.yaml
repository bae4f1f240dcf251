summary: Estimates the half turn's first and last rows from its spectrum.
source: kernels/center_search.cu
entry: center_joins
args: [image, differences, smoothing, joins, bins, length, first_ky, wedge_slope]
macros:
  BLOCK: {values: [32, 128, 256], default: 32, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(length, BLOCK)"]
