summary: Joins the runs that touch across the borders of tiles.
source: kernels/label/join_borders.cu
entry: join_borders
args: [image, chunk, tile]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(words, BLOCK)"]
verify: bitwise
