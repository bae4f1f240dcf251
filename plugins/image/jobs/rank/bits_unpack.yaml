summary: Turns rows of bits back into bools.
source: kernels/rank/bits_unpack.cu
entry: unpack_bits
args: [eroded, results, count, columns, rule]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(count, 16 * BLOCK)"]
verify: bitwise
