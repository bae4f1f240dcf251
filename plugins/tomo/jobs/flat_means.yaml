summary: Averages the flats and the darks into an offset and a gain for each pixel.
source: kernels/flat_means.cu
entry: flat_means
args: [flats, darks, offsets, gains, repairs, flat_frames, dark_frames, pixels, counted_begin, counted_end]
macros:
  BLOCK: {values: [64, 128, 256], default: 128, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(pixels, BLOCK)"]
