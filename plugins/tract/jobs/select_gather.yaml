summary: Copies the accepted streamlines together.
source: kernels/streamlines/select.cu
entry: gather_streamlines
args: [points, sources, offsets, count, gathered]
macros:
  BLOCK: {values: [64, 128, 256], default: 128, summary: Threads per block.}
  LANES: {values: [1, 8, 16, 32], default: 32, summary: Threads that share a streamline.}
block: [BLOCK]
grid: ["ceil_div(count * LANES, BLOCK)"]
verify: bitwise
shipped:
  cpu: {LANES: 1}
