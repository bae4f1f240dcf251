summary: Pairs the angles of a sinogram as padded complex lines, and repairs samples that are not finite.
source: kernels/filter_pack.cu
entry: filter_pack
args: [sinogram, lines, repairs, first_line, angles, rows, width, length, pad_with_edge, counted_begin,
       counted_end]
macros:
  BLOCK: {values: [1, 128, 256, 512], default: 256, summary: Threads that share a line.}
  VECTOR: {values: [1, 2], default: 1, summary: Columns that a thread moves at once.}
constraints: ["columns % VECTOR == 0"]
block: [BLOCK]
grid: [line_count]
shipped:
  cuda: [{BLOCK: 256, VECTOR: 2}, {BLOCK: 256, VECTOR: 1}]
  cpu: [{BLOCK: 1, VECTOR: 1}]
