summary: Averages one row's projections into a half turn of even steps.
source: kernels/center_prepare.cu
entry: center_resample
args: [sinogram, first_taps, sources, weights, half_turn, angle_stride, bins, width]
macros:
  BLOCK: {values: [32, 128, 256], default: 128, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(width, BLOCK)", bins]
