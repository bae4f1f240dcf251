summary: Resizes one axis, with smoothing, spline filter and interpolation as one band of weights.
source: kernels/geometry/resample.cu
entry: resample_axis
args: [source, target, pass, is_first, is_last, is_packed, low, high]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(threads, BLOCK)"]
