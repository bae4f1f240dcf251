summary: Joins the runs that touch across the borders of tiles.
source: kernels/label/join_borders.cu
entry: join_borders
args: [image, chunk, tile]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
  LANES: {values: [1, 32], default: 32, summary: Threads that pool their work.}
  CACHED: {values: [false, true], default: true, summary: Parents may be read from the first cache.}
block: [BLOCK]
grid: ["ceil_div(words, BLOCK)"]
verify: bitwise
shipped:
  cpu: {LANES: 1}
