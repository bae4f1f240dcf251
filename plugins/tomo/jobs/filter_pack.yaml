summary: Pairs the angles of a sinogram as padded complex lines, and repairs samples that are not finite.
source: kernels/filter_pack.cu
entry: filter_pack
args: [sinogram, lines, repairs, first_line, angles, rows, width, length, pad_with_edge, counted_begin,
       counted_end]
macros:
  LINE_THREADS: {values: [1, 128, 256, 512], default: 256, summary: Threads that share a line.}
  LINE_VECTOR: {values: [1, 2], default: 1, summary: Columns that a thread moves at once.}
constraints: ["columns % LINE_VECTOR == 0"]
block: [LINE_THREADS]
grid: [line_count]
shipped:
  cuda: [{LINE_THREADS: 256, LINE_VECTOR: 2}, {LINE_THREADS: 256, LINE_VECTOR: 1}]
  cpu: [{LINE_THREADS: 1, LINE_VECTOR: 1}]
