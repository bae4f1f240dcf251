summary: Packs rows into words of bits, and finds their runs.
source: kernels/label/pack.cu
entry: pack
args: [image, chunk]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(words, BLOCK)"]
verify: bitwise
