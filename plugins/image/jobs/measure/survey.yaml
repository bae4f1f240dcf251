summary: Finds the extremes, the sum and the sum of squares of each block's elements.
source: kernels/measure/survey.cu
entry: survey
args: [image, mask, count, parts]
macros:
  BLOCK: {values: [1, 128, 256, 512], default: 256, summary: Threads per block.}
block: [BLOCK]
grid: [blocks]
shared_bytes: ceil_div(BLOCK, 32) * part_bytes
verify: bitwise
work: {amount: count * element_bytes, unit: bytes}
shipped:
  cpu: {BLOCK: 1}
