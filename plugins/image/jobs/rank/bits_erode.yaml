summary: Erodes a mask of bits.
source: kernels/rank/bits_erode.cu
entry: erode_bits
args: [words, eroded, padded, bundles, bundle_count, offsets]
macros:
  BLOCK: {values: [8, 128, 256, 512, 1024], default: 256, summary: Threads per block.}
  WIDTH: {values: [1, 2, 4, 8, 16], default: 4, summary: Neighbouring words that a thread has.}
block: [BLOCK]
grid: ["ceil_div(row_count * ceil_div(row_words, WIDTH), BLOCK)"]
verify: bitwise
shipped:
  cpu: [{BLOCK: 8, WIDTH: 16}]
