summary: Counts each streamline once in every voxel that it has a point in.
source: kernels/streamlines/density.cu
entry: add_density
args: [points, offsets, count, map, density]
macros:
  BLOCK: {values: [4, 64, 128, 256], default: 128, summary: Threads per block.}
  LANES: {values: [1, 8, 16, 32], default: 32, summary: Threads that share a streamline.}
  SLOTS: {values: [256, 512, 1024, 2048], default: 512, summary: Twice the points that are taken at once.}
constraints: ["BLOCK >= LANES", "BLOCK / LANES * SLOTS * 4 <= 49152"]
block: [BLOCK]
grid: ["ceil_div(count * LANES, BLOCK)"]
verify: bitwise
shipped:
  cpu: {BLOCK: 4, LANES: 1, SLOTS: 2048}
