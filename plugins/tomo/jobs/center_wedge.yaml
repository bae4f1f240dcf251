summary: Sums the spectrum outside the double wedge for each trial centre.
source: kernels/center_search.cu
entry: center_wedge
args: [image, smoothing, sums, bins, length, first_ky, wedge_slope, trials, first_trial, step]
macros:
  BLOCK: {values: [32, 128, 256], default: 128, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(trials * (bins - first_ky), BLOCK)"]
