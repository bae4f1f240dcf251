summary: Follows each field's gradient from each receiver to a source.
source: kernels/rays.cu
entry: trace_rays
args: [grid, times, sources, sources_per_field, receivers, receiver_count, pairs, placement, lengths, offsets, rows]
macros:
  BLOCK: {values: [1, 32], default: 32, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(pairs, BLOCK)"]
shipped:
  cpu: [{BLOCK: 1}]
