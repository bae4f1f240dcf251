summary: Counts the elements in each bin.
source: kernels/measure/count.cu
entry: count_bins
args: [image, mask, count, bins, totals, "int32(bin_count > 8192 ? COUNTERS : 8192)"]
macros:
  BLOCK: {values: [1, 256, 512, 1024], default: 512, summary: Threads per block.}
  COUNTERS: {values: [8192, 16384, 32768], summary: "A block's counters in shared memory, where the bins are over 8192."}
block: [BLOCK]
# A block's counters have 32 bits. Up to four rows of blocks read the same elements, each for its own bins.
grid:
  - "max(min(ceil_div(count, 16384), processors * (bin_count > 8192 && COUNTERS > 8192 ? 1 : 4)), ceil_div(count, 1 << 31))"
  - "bin_count > 4 * COUNTERS ? 1 : ceil_div(bin_count, COUNTERS)"
shared_bytes: "4 * (bin_count > 8192 ? COUNTERS : 8192)"
verify: bitwise
work: {amount: count * element_bytes, unit: bytes}
shipped:
  sm_90: {BLOCK: 1024, COUNTERS: 32768}
  cpu: {BLOCK: 1, COUNTERS: 32768}
