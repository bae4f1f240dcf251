summary: Copies a window out of each frame of a stack, or averages its pixels in bins.
source: kernels/resize.cu
entry: resize
args: [samples, results, first_pixel, frame_pixels, pitch, rows, width]
macros:
  LINE_THREADS: {values: [1, 64, 128, 256], default: 128, summary: Threads that share a row.}
block: [LINE_THREADS]
grid: [frames * rows]
shipped:
  cpu: [{LINE_THREADS: 1}]
