summary: Takes filtered projections out of their padding, and may take their negative logarithm.
source: kernels/paganin/crop.cu
entry: paganin_crop
args: [padded, retrieved, repairs, rows, width, lines, length, counted_begin, counted_end]
macros:
  LINE_THREADS: {values: [1, 128, 256, 512], default: 256, summary: Threads that share a line.}
block: [LINE_THREADS]
grid: ["frames * ceil_div(rows, 2)"]
shipped:
  cpu: [{LINE_THREADS: 1}]
