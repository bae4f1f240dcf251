summary: Enters a chunk's labels in a hash table.
source: kernels/regions/index_labels.cu
entry: index_labels
args: [labels, image, count, index]
macros:
  THREADS: {values: [1, 128, 256, 512], default: 256, summary: Threads per block.}
block: [THREADS]
grid: ["ceil_div(count, 32768)"]
verify: bitwise
shipped:
  cpu: {THREADS: 1}
