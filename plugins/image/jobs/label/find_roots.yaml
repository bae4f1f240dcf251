summary: Points every run at its root, and counts the roots.
source: kernels/label/find_roots.cu
entry: find_roots
args: [chunk]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
  LANES: {values: [1, 32], default: 32, summary: Threads that share a section.}
block: [BLOCK]
grid: ["ceil_div(sections * LANES, BLOCK)"]
verify: bitwise
shipped:
  cpu: {LANES: 1, BLOCK: 128}
