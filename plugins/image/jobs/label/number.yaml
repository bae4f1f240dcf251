summary: Replaces each run's root by its label.
source: kernels/label/number.cu
entry: number
args: [chunk, known_labels, used, merges, merge_count]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(words, BLOCK)"]
verify: bitwise
