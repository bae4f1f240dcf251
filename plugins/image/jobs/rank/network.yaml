# The host generates the network for the footprint and the patch. docs/morphology.md says how it works.
summary: Selects one rank of each window with a network of comparisons that neighbouring windows share.
kernels:
  tiles:
    summary: A block stages its tile in shared memory, and each thread follows a patch of it through the planes.
    source: kernels/rank/network.cu
    entry: apply_network
    args: [samples, results, items, planes, rows, columns, rule, int32(1)]
    macros:
      PATCH_Z: &patch_z {values: [1, 2, 4], default: 2, summary: Planes of outputs in each step.}
      PATCH_Y: &patch_y {values: [1, 2, 4], summary: Rows in a patch.}
      PATCH_X: {values: [1, 2, 4, 8], summary: Columns in a patch.}
      THREADS: {values: [64, 128, 256, 512], default: 128, summary: Threads per block.}
      MIN_BLOCKS: {values: [1, 2, 3, 4, 6, 8], summary: Resident blocks per multiprocessor; it limits registers.}
      LANES: {values: [1, 2], summary: "Keys of up to 16 bits in a word. Two pay from sm_90 on."}
      SUMS: {values: [0, 1, 2, 3, 4], summary: "Of four pairs, those whose larger key is their sum less the smaller."}
    let:
      threads_x: "ONE_ROW ? THREADS : 32"
      height: THREADS / threads_x * PATCH_Y
      width: threads_x * PATCH_X * LANES
      cells: (height + WINDOW_Y - 1) * (threads_x * PATCH_X + round_up(WINDOW_X - 1, PATCH_X))
      bytes: 2 * PATCH_Z * round_up(cells, THREADS) * max(key_bytes, 4)
    constraints:
      - LANES == 1 || key_bytes <= 2
      - SUMS == 0 || (rank > 0 && key_bytes <= 4)
      - PATCH_Y == 1 || !ONE_ROW
      - ceil_div(cells, THREADS) * LANES <= 64
      - PATCH_Z * PATCH_Y * PATCH_X <= 32 && THREADS * MIN_BLOCKS <= 1024 && bytes <= 64 * 1024
    block: [THREADS]
    grid:
      - item_count * ceil_div(row_count, height) * ceil_div(column_count, width)
      - >
        min(ceil_div(plane_count, 8 * WINDOW_Z),
            ceil_div(processors * 4096 / THREADS, item_count * ceil_div(row_count, height) * ceil_div(column_count, width)))
    shared_bytes: bytes
    verify: bitwise

  vectors:
    summary: One thread has a tile, with columns as vector lanes. Made for the CPU.
    source: kernels/rank/network_vectors.cu
    entry: apply_network
    args: [samples, results, items, planes, rows, columns, rule]
    requires: {backend: cpu}
    macros:
      PATCH_Z: *patch_z
      PATCH_Y: *patch_y
      PATCH_X: {values: [1], summary: Columns in a patch.}
      TILE_Y: {values: [8, 16, 32], default: 16, summary: Rows in a tile.}
      TILE_X: {values: [128, 256, 512], default: 256, summary: Columns in a tile.}
    let: {height: "ONE_ROW ? 1 : TILE_Y"}
    constraints: [PATCH_Y == 1 || !ONE_ROW]
    block: [1]
    grid:
      - item_count * ceil_div(row_count, height) * ceil_div(column_count, TILE_X)
      - >
        min(ceil_div(plane_count, 8 * WINDOW_Z),
            ceil_div(processors * 4, item_count * ceil_div(row_count, height) * ceil_div(column_count, TILE_X)))
    verify: bitwise
shipped:
  cuda:
    - {KERNEL: tiles, PATCH_X: 2, when: points <= 64}
  cpu:
    - {KERNEL: vectors, PATCH_Y: 2, when: WINDOW_Y > 1 && (rank == 0 || points <= 64)}
    - {KERNEL: vectors}
