summary: Subtracts one image from another, in place.
source: kernels/rank/difference.cu
entry: subtract
args: [results, others, length, pitch, is_from_other]
macros:
  BLOCK: {values: [1, 128, 256], default: 256, summary: Threads per block.}
  PPT: {values: [4, 8, 4096], summary: Elements per thread.}
constraints: [BLOCK * PPT <= 4096]
block: [BLOCK]
grid: ["row_count * ceil_div(length, BLOCK * PPT)"]
verify: bitwise
shipped:
  cpu: [{BLOCK: 1, PPT: 4096}]
