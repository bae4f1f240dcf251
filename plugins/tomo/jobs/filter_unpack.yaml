summary: Takes the filtered rows out of the complex lines.
source: kernels/filter_unpack.cu
entry: filter_unpack
args: [lines, filtered, first_line, angles, rows, width, length]
macros:
  BLOCK: {values: [1, 128, 256, 512], default: 256, summary: Threads that share a line.}
  VECTOR: {values: [1, 2], default: 1, summary: Columns that a thread moves at once.}
constraints: ["columns % VECTOR == 0"]
block: [BLOCK]
grid: [line_count]
shipped:
  cuda: [{BLOCK: 256, VECTOR: 2}, {BLOCK: 256, VECTOR: 1}]
  cpu: [{BLOCK: 1, VECTOR: 1}]
