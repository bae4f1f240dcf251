summary: Copies a mask as bits, with the border around it.
source: kernels/rank/bits_pack.cu
entry: pack_bits
args: [samples, words, items, planes, rows, columns, rule, row_words]
macros:
  BLOCK: {values: [8, 128, 256, 512], default: 256, summary: Threads per block.}
  WIDTH: {values: [1, 2, 4, 16], default: 2, summary: Neighbouring words that a thread has.}
block: [BLOCK]
grid: ["ceil_div(row_count * ceil_div(row_words, WIDTH), BLOCK)"]
verify: bitwise
shipped:
  cpu: [{BLOCK: 8, WIDTH: 16}]
