summary: Pads projections with their edge values, two rows to a complex line, and repairs what is not finite.
source: kernels/paganin/pad.cu
entry: paganin_pad
args: [transmission, padded, repairs, rows, width, lines, length, counted_begin, counted_end]
macros:
  LINE_THREADS: {values: [1, 128, 256, 512], default: 256, summary: Threads that share a line.}
block: [LINE_THREADS]
grid: [frames * lines]
shipped:
  cpu: [{LINE_THREADS: 1}]
