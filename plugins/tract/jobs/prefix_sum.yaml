summary: Turns counts into offsets.
source: kernels/common/prefix_sum.cu
entry: prefix_sum
args: [counts, count, part_size, part_sums, offsets, scan]
macros:
  SUM_BLOCK: {values: [32, 64, 128], default: 128, summary: Threads per block.}
  SUM_LANES: {values: [1, 32], default: 32, summary: Threads that share a part of the counts.}
block: [SUM_BLOCK]
grid: ["ceil_div(ceil_div(count, part_size) * SUM_LANES, SUM_BLOCK)"]
verify: bitwise
shipped:
  cpu: {SUM_LANES: 1}
