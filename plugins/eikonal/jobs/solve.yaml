# docs/eikonal.md says how the solver works, and what each macro trades.
summary: Runs rounds of tile visits until no tile waits.
kernels:
  warp:
    summary: A warp sweeps each tile along diagonal planes.
    source: kernels/solve/warp.cu
    entry: solve
    args: &args [grid, queue, speed, times, fields, tolerance]
    macros:
      TILE_X: {values: [8, 16, 32], summary: A tile's nodes along the last axis.}
      TILE_Y: {values: [1, 4, 8], default: 8, summary: A tile's nodes along the middle axis; 1 for a 2-D grid.}
      PPT: {values: [8, 16, 32], default: 16, summary: Nodes per thread. A tile has 32 times as many.}
      PASSES: &passes {values: [2, 4, 8], default: 4, summary: The most sweeps in one visit.}
      WINDOW: &window
        values: [0, 16, 64, 256]
        default: 64
        summary: Tiles wait if their front is more than this many cells ahead of the earliest; 0 for no ordering.
      SHORT_LIST: &short_list
        values: [16, 1024, 4096]
        default: 4096
        summary: A round of at most this many tiles ignores the window.
      ROUNDS: {values: [1024], summary: "Rounds in one launch, after which the host looks for Ctrl-C."}
      UNROLL: {values: [2, 13], default: 2, summary: Steps of a first-order sweep that are unrolled.}
      WARPS: {values: [4, 8, 12, 16], default: 12, summary: Warps per block.}
      BLOCKS: {values: [1, 2], summary: Blocks per multiprocessor.}
    let:
      tile_z: PPT * 32 / (TILE_X * TILE_Y)
      row: 2 * (TILE_X + ORDER) + (DIMENSIONS == 3 && ORDER == 2) * 2
      tile_bytes: "row * (DIMENSIONS == 2 ? 1 : TILE_Y + 2 * ORDER) * (tile_z + 2 * ORDER) * real_bytes"
    constraints:
      - "DIMENSIONS == 2 ? TILE_Y == 1 && TILE_X == 32 : TILE_Y > 1 && tile_z >= 4"
      - DIMENSIONS == 2 || TILE_X == 8 || tile_z * TILE_Y >= 32
      - BLOCKS * (WARPS * tile_bytes + 8704) <= 228 * 1024
    block: [32 * WARPS]
    grid: ["min(processors * BLOCKS, tiles)"]
    shared_bytes: WARPS * tile_bytes

  serial:
    summary: One thread sweeps each tile in order. The kernel for the CPU.
    source: kernels/solve/serial.cu
    entry: solve
    args: *args
    requires: {backend: cpu}
    macros:
      TILE_X: {values: [4, 8, 16, 32], default: 8, summary: A tile's nodes along the last axis.}
      TILE_Y: {values: [1, 4, 8], default: 8, summary: A tile's nodes along the middle axis; 1 for a 2-D grid.}
      TILE_Z: {values: [4, 8, 16, 32], default: 8, summary: A tile's nodes along the first axis.}
      PASSES: *passes
      WINDOW: *window
      SHORT_LIST: *short_list
      ROUNDS: {values: [16], summary: "Rounds in one launch, after which the host looks for Ctrl-C."}
      UNROLL: {values: [1], summary: Left to the compiler.}
      BLOCKS: {values: [1], summary: Blocks per core.}
    let:
      rows: "(DIMENSIONS == 2 ? 1 : TILE_Y + 2 * ORDER) * (TILE_Z + 2 * ORDER)"
    constraints: ["(DIMENSIONS == 2) == (TILE_Y == 1)"]
    block: [1]
    grid: ["min(processors, tiles)"]
    shared_bytes: rows * 2 * (TILE_X + ORDER) * real_bytes

work: {amount: nodes * field_count, unit: nodes}
shipped:
  sm_90:
    - {KERNEL: warp, TILE_X: 32, TILE_Y: 1, PPT: 32, PASSES: 2, SHORT_LIST: 1024, UNROLL: 13, WARPS: 8}
    - {KERNEL: warp, TILE_X: 16, PPT: 32, when: nodes >= 1 << 29}
    - {KERNEL: warp, WARPS: 12}
    - {KERNEL: warp, WARPS: 8}
  # Some GPUs have only 64 KiB of shared memory.
  cuda:
    - {KERNEL: warp, TILE_X: 32, TILE_Y: 1, PPT: 16, PASSES: 2, SHORT_LIST: 1024, WARPS: 4, BLOCKS: 2}
    - {KERNEL: warp, SHORT_LIST: 1024, WARPS: 4, BLOCKS: 2, when: tile_bytes <= 14000}
    - {KERNEL: warp, PPT: 8, SHORT_LIST: 1024, WARPS: 4, BLOCKS: 2}
  cpu:
    - {KERNEL: serial, TILE_X: 16, TILE_Y: 1, TILE_Z: 16, SHORT_LIST: 16}
    - {KERNEL: serial, SHORT_LIST: 16}
