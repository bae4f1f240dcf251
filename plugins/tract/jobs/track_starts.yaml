summary: Finds the peaks at seed points.
source: kernels/track/start.cu
entry: find_starts
args: [image, volumes, tables, rules, starts, counters]
macros:
  LANES: {values: [1, 8, 16, 32], default: 32, summary: Lanes for each seed point.}
  BLOCK: {values: [1, 32, 64, 128, 256], default: 64, summary: Threads per block.}
let:
  inputs: "(MODEL == 1 ? 2 : 1) * round_up(DIRECTIONS, 32) + 4 + round_up(COEFFICIENTS + DIRECTIONS + B0S, 8)"
  shared: BLOCK / LANES * 4 * (max(inputs, SLOTS) + round_up(COEFFICIENTS, 32) + 4)
constraints: ["(LANES == 1) == (BLOCK == 1)", shared <= 49152]
block: [BLOCK]
grid: ["ceil_div(count, BLOCK / LANES)"]
shared_bytes: shared
shipped:
  cpu: [{LANES: 1, BLOCK: 1}]
