summary: Decides for each streamline whether it is accepted, or why not.
source: kernels/streamlines/select.cu
entry: judge_streamlines
args: [points, offsets, count, shortest, longest, include, exclude, verdicts, is_accepted]
macros:
  BLOCK: {values: [64, 128, 256], default: 128, summary: Threads per block.}
  LANES: {values: [1, 8, 16, 32], default: 16, summary: Threads that share a streamline.}
block: [BLOCK]
grid: ["ceil_div(count * LANES, BLOCK)"]
verify: bitwise
shipped:
  cpu: {LANES: 1}
