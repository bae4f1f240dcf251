summary: Sums up each label's elements.
source: kernels/regions/sum_regions.cu
entry: sum_regions
args: [labels, image, extent, index, regions]
macros:
  BLOCK: {values: [1, 128, 256], default: 256, summary: Threads per block.}
  STEPS: {values: [32, 64, 128, 16384], default: 64, summary: The elements that a thread walks.}
block: [BLOCK]
grid: ["BLOCK > 1 ? ceil_div(ceil_div(count / columns, STEPS) * columns, BLOCK) : ceil_div(count, STEPS)"]
verify: bitwise
shipped:
  cpu: {BLOCK: 1, STEPS: 16384}
