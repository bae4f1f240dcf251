summary: Adds each streamline to the edge between the nodes at its ends.
source: kernels/streamlines/connectome.cu
entry: add_edges
args: [points, offsets, count, image, with_lengths, edges]
macros:
  BLOCK: {values: [64, 128, 256], default: 128, summary: Threads per block.}
  LANES: {values: [1, 8, 16, 32], default: 16, summary: Threads that share a streamline.}
block: [BLOCK]
grid: ["ceil_div(count, BLOCK)"]
verify: bitwise
shipped:
  cpu: {LANES: 1}
