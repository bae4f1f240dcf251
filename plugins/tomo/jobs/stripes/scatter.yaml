summary: Undoes the sort, and lays the columns out as sinograms again.
source: kernels/stripes/transpose.cu
entry: stripes_scatter
args: [batch, cleaned, ranks, results]
macros:
  TILE_THREADS: {values: [1, 256, 512], default: 256, summary: Threads that share a tile.}
  TILE_COLUMNS: {values: [16, 32, 64], default: 32, summary: The width of a tile.}
  TILE_ANGLES: {values: [32, 64, 128, 256, 512], default: 64, summary: Its height.}
constraints: ["TILE_COLUMNS * TILE_ANGLES <= 8192"]
block: [TILE_THREADS]
grid: ["ceil_div(columns, TILE_COLUMNS)", "ceil_div(angles, TILE_ANGLES)", rows]
shipped:
  # A tall tile reads more of each column while that is in the cache.
  cuda: [{TILE_COLUMNS: 16, TILE_ANGLES: 256}]
  cpu: [{TILE_THREADS: 1}]
