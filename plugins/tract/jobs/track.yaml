# docs/tract.md says how each kernel works. The sizes under `let` follow kernels/track/sizes.cuh.
summary: Follows each streamline from its seed point, in both directions.
kernels:
  lanes:
    summary: A group of lanes steps one streamline, in single precision.
    source: kernels/track/lanes.cu
    entry: track_by_lanes
    args: &args [field, tables, rules, stop, batch, probe]
    macros:
      LANES: {values: [1, 4, 8, 16, 32], default: 32, summary: Lanes for each streamline.}
      BLOCK: {values: [1, 32, 64, 128, 256], default: 64, summary: Threads per block.}
      STORAGE: {values: [float32, float16], summary: The type of a voxel's record.}
    let:
      inputs: "(MODEL == 1 ? 2 : 1) * round_up(DIRECTIONS, 32) + 4 + round_up(COEFFICIENTS + DIRECTIONS + B0S, 8)"
      shared: BLOCK / LANES * 4 * (max(inputs, SLOTS) + round_up(COEFFICIENTS, 32) + 4)
    constraints: ["(LANES == 1) == (BLOCK == 1)", shared <= 49152]
    block: [BLOCK]
    grid: ["min(ceil_div(count, BLOCK / LANES), PROBE ? count : 8192)"]
    shared_bytes: shared
    verify: statistical
    tolerance: 0.03
    accuracy: "STORAGE == 'float32' ? 'exact' : 'standard'"

  tensor:
    summary: A warp steps a tile of streamlines, with its three matrix products on tensor cores.
    source: kernels/track/tensor.cu
    entry: track_by_tiles
    args: *args
    requires: {arch: sm_80}
    macros:
      TILE: {values: [8, 16], default: 16, summary: Streamlines for each warp.}
      WARPS: {values: [2, 4, 8, 12, 13, 14, 16, 20, 24, 28, 32], default: 4, summary: Warps per block.}
      GATHER_LANES: {values: [4, 8], default: 8, summary: Lanes that interpolate one record.}
      GATHER_DEPTH: {values: [1, 2, 3, 4], default: 3, summary: Sets of eight loads that a lane has under way.}
      PREFETCH: {values: [false, true], summary: Fetches the next records into the cache while the stop map is read.}
      PEAK_LANES: {values: [8, 16, 32], default: 16, summary: Lanes that search all peaks of one ODF.}
      UNROLL: {values: [1, 2, 5], summary: Runs of 32 directions that are resampled in one pass of the loop.}
      STORAGE: {values: [float16], summary: The type of a voxel's record.}
    let:
      matrices: "2 * round_up(COEFFICIENTS, 16) * ((MODEL == 1 ? 3 : 2) * round_up(DIRECTIONS, 32) + SLOTS)"
      sphere: "SLOTS * (16 + (RULE == 0 ? 2 * round_up(DEGREE, 8) : 0))"
      pitch: round_up(max(COEFFICIENTS + DIRECTIONS + B0S, SLOTS), 16) + 8
      shared: "round_up((MODEL == 2 ? 768 : 0) + matrices + sphere + WARPS * 2 * (TILE * pitch + 32), 256)"
    constraints: [shared <= 232448, RULE == 0 || (PEAK_LANES == 16 && UNROLL == 1)]
    block: [32 * WARPS]
    grid: ["min(ceil_div(count, WARPS * TILE), PROBE ? count : 16384 / WARPS)"]
    shared_bytes: shared
    verify: statistical
    tolerance: 0.03
    accuracy: standard

work: {amount: count, unit: streamlines}
reference: {KERNEL: lanes, STORAGE: float32}
# The most warps that fit in shared memory. Short records are read by fewer lanes, with fewer loads under way.
shipped:
  sm_90:
    - {KERNEL: tensor, WARPS: 12, GATHER_LANES: 4, when: RULE != 0}
    - {KERNEL: tensor, WARPS: 16, GATHER_DEPTH: 2, when: COEFFICIENTS + DIRECTIONS + B0S <= 64}
    - {KERNEL: tensor, WARPS: 12}
    - {KERNEL: tensor, TILE: 8, WARPS: 16}
    - {KERNEL: tensor, TILE: 8, WARPS: 8}
    - {KERNEL: tensor, TILE: 8, WARPS: 4}
  sm_80:
    - {KERNEL: tensor, WARPS: 8, when: shared <= 166912}
    - {KERNEL: tensor, TILE: 8, WARPS: 8, when: shared <= 166912}
  cuda: # Within the 99 KiB that every GPU since sm_80 has.
    - {KERNEL: tensor, TILE: 8, WARPS: 8, when: shared <= 101376}
    - {KERNEL: tensor, TILE: 8, WARPS: 4, when: shared <= 101376}
  cpu:
    - {KERNEL: lanes, LANES: 1, BLOCK: 1}
