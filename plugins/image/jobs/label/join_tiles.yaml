summary: Joins the runs within each tile, in shared memory.
source: kernels/label/join_tiles.cu
entry: join_tiles
args: [image, chunk, tile]
macros:
  BLOCK: {values: [1, 64, 128, 256], default: 256, summary: Threads that share a tile.}
  LANES: {values: [1, 32], default: 32, summary: Threads that pool their work.}
constraints: [LANES <= BLOCK]
block: [BLOCK]
grid: [tiles]
verify: bitwise
shipped:
  cpu: {BLOCK: 1, LANES: 1}
