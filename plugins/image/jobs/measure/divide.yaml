summary: Marks and counts the elements on one side of a threshold.
source: kernels/measure/divide.cu
entry: divide
args: [image, mask, count, threshold, below, owned, totals]
macros:
  BLOCK: {values: [1, 128, 256, 512], default: 256, summary: Threads per block.}
block: [BLOCK]
grid: ["min(ceil_div(count, 16384), processors * 8)"]
verify: bitwise
work: {amount: count * (element_bytes + 1), unit: bytes}
shipped:
  cpu: {BLOCK: 1}
