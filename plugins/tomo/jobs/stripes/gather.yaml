summary: Lays each column out along its sorted angles, and repairs dead columns and samples that are not finite.
source: kernels/stripes/transpose.cu
entry: stripes_gather
args: [batch, sinograms, sources, values, counters]
macros:
  TILE_THREADS: {values: [1, 256, 512], default: 256, summary: Threads that share a tile.}
  TILE_COLUMNS: {values: [16, 32, 64], default: 32, summary: The width of a tile.}
  TILE_ANGLES: {values: [32, 64, 128, 256, 512], default: 64, summary: Its height.}
constraints: ["TILE_COLUMNS * TILE_ANGLES <= 8192"]
block: [TILE_THREADS]
grid: ["ceil_div(columns, TILE_COLUMNS)", "ceil_div(angles, TILE_ANGLES)", rows]
shipped:
  cpu: [{TILE_THREADS: 1}]
