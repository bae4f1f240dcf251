summary: Makes sources of a plane's open nodes.
source: kernels/seed_plane.cu
entry: seed_plane
args: [grid, queue, plane, times]
macros:
  BLOCK: {values: [128, 256], default: 256, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(plane_nodes, BLOCK)"]
