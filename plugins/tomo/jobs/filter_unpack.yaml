summary: Takes the filtered rows out of the complex lines.
source: kernels/filter_unpack.cu
entry: filter_unpack
args: [lines, filtered, peaks, first_line, angles, rows, width, length]
macros:
  LINE_THREADS: {values: [1, 128, 256, 512], default: 256, summary: Threads that share a line.}
  LINE_VECTOR: {values: [1, 2], default: 1, summary: Columns that a thread moves at once.}
constraints: ["columns % LINE_VECTOR == 0"]
block: [LINE_THREADS]
grid: [line_count]
shipped:
  cuda: [{LINE_THREADS: 256, LINE_VECTOR: 2}, {LINE_THREADS: 256, LINE_VECTOR: 1}]
  cpu: [{LINE_THREADS: 1, LINE_VECTOR: 1}]
