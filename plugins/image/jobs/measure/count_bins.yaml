summary: Counts the elements in each bin.
source: kernels/measure/count.cu
entry: count_bins
args: [image, mask, count, bins, totals]
macros:
  THREADS: {values: [1, 256, 512, 1024], default: 512, summary: Threads per block.}
block: [THREADS]
# A block's counters have 32 bits.
grid: ["max(min(ceil_div(count, 16384), processors * 4), ceil_div(count, 1 << 31))"]
verify: bitwise
work: {amount: count * element_bytes, unit: bytes}
shipped:
  cpu: {THREADS: 1}
