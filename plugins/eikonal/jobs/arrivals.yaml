summary: Interpolates each field at each receiver.
source: kernels/arrivals.cu
entry: read_arrivals
args: [grid, times, sources, sources_per_field, receivers, receiver_count, pairs, arrivals]
macros:
  BLOCK: {values: [64], summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(pairs, BLOCK)"]
