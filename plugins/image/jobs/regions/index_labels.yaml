summary: Enters a chunk's labels in a hash table.
source: kernels/regions/index_labels.cu
entry: index_labels
args: [labels, image, count, index]
macros:
  BLOCK: {values: [1, 128, 256, 512], default: 256, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(count, 32768)"]
verify: bitwise
shipped:
  cpu: {BLOCK: 1}
