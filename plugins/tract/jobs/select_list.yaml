summary: Tallies the verdicts, and lists where the accepted streamlines lie.
source: kernels/streamlines/select.cu
entry: list_accepted
args: [offsets, verdicts, ranks, count, wanted, sources, sizes, tallies]
macros:
  BLOCK: {values: [64, 128, 256], default: 128, summary: Threads per block.}
  LANES: {values: [1, 8, 16, 32], default: 32, summary: Threads that share 256 verdicts.}
block: [BLOCK]
grid: ["ceil_div(ceil_div(count, 256) * LANES, BLOCK)"]
verify: bitwise
shipped:
  cpu: {LANES: 1}
