summary: Draws each element from a stream of its own.
source: kernels/sampling/draw.cu
entry: draw
args: [draws, parameters, first_invalid, count, first, seed, stream]
macros:
  BLOCK: {values: [64, 128, 256], default: 256, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(count, BLOCK)"]
verify: bitwise
