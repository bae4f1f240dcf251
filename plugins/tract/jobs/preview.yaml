summary: Draws streamlines into three projections.
source: kernels/streamlines/preview.cu
entry: draw_streamlines
args: [points, offsets, count, canvas, ink]
macros:
  BLOCK: {values: [64, 128, 256], default: 128, summary: Threads per block.}
  LANES: {values: [1, 8, 16, 32], default: 16, summary: Threads that share a streamline.}
block: [BLOCK]
grid: ["ceil_div(count * LANES, BLOCK)"]
verify: bitwise
shipped:
  cpu: {LANES: 1}
