# docs/tomo.md says how each kernel works and when it wins.
summary: Sums the staged projections into slices.
kernels:
  alu:
    summary: Interpolates from bins staged in shared memory. The best for a few slices.
    source: kernels/backproject/alu.cu
    entry: backproject
    args: [batch]
    macros:
      SLICE_BLOCK: &slice_block {values: [1, 2, 4], default: 1, summary: Slices that share one coordinate.}
      PPT: &ppt {values: [1, 2, 4], default: 2, summary: Pixels per thread along each axis.}
      PROJ_BLOCK: &proj_block {values: [8, 16, 32], default: 16, summary: Projections staged between barriers.}
      OVERSAMPLE: &oversample
        values: [0, 1, 2, 4]
        summary: 0 interpolates linearly; otherwise the nearest of this many samples per bin is read.
      MIN_BLOCKS: &min_blocks {values: [2, 4], summary: Resident blocks per multiprocessor; it limits registers.}
    constraints:
      - &table_fits "PROJ_BLOCK * (96 * PPT * SLICE_BLOCK * (OVERSAMPLE ? OVERSAMPLE : 2) + 32) <= 49152"
      - &sums_fit PPT * PPT * SLICE_BLOCK * MIN_BLOCKS <= 128
    block: [256]
    grid: &alu_grid ["ceil_div(side, 16 * PPT)", "ceil_div(side, 16 * PPT)", groups]
    accuracy: "OVERSAMPLE ? 'fast' : 'exact'"
    tolerance: "OVERSAMPLE ? 1.0 / OVERSAMPLE : 1e-4"

  texture:
    summary: The texture unit interpolates, with 8-bit weights.
    source: kernels/backproject/texture.cu
    entry: backproject
    args: [batch, texture]
    macros:
      SLICE_BLOCK: *slice_block
      STORAGE: &texel {values: [float32, float16], summary: The type of a texel.}
      BIN_DIM: &bin_dim {values: [16, 64], default: 64, summary: Pixels that a block works on at once.}
      CACHE_BLOCK: {values: [256, 1024], summary: Projections whose geometry is kept in shared memory.}
      MIN_BLOCKS: *min_blocks
    constraints:
      - 256 / BIN_DIM * SLICE_BLOCK * MIN_BLOCKS <= 128
    block: [256]
    grid: ["ceil_div(side, 16)", "ceil_div(side, 16)", groups]
    accuracy: standard

  hybrid:
    summary: Some blocks run the texture kernel and the others the ALU kernel, in one launch.
    source: kernels/backproject/hybrid.cu
    entry: backproject
    args: [batch, texture]
    macros:
      SLICE_BLOCK: *slice_block
      STORAGE: *texel
      TEXTURE_SHARE: {values: [2, 4, 6], default: 4, summary: "Of every 8 blocks, those that use the texture."}
      BIN_DIM: *bin_dim
      PPT: *ppt
      PROJ_BLOCK: *proj_block
      OVERSAMPLE: *oversample
      MIN_BLOCKS: *min_blocks
    constraints: [*table_fits, *sums_fit, 256 / BIN_DIM * SLICE_BLOCK * MIN_BLOCKS <= 128]
    block: [256]
    grid: *alu_grid
    accuracy: "OVERSAMPLE ? 'fast' : 'standard'"
    tolerance: "OVERSAMPLE ? 1.0 / OVERSAMPLE : 3e-3"

  mma: &mma
    summary: A banded matrix product on tensor cores, a warp to each patch of 4 x 4 pixels.
    source: kernels/backproject/tensor.cu
    entry: backproject
    args: [batch]
    requires: {arch: sm_80}
    macros: &tensor_macros
      SLICE_BLOCK: {values: [16, 32, 64, 128], default: 32, summary: Slices that share one set of weights.}
      STORAGE: {values: [float16, split], summary: "Data and weights as one half each, or as two."}
      TILE_X: {values: [16, 24, 32], default: 32, summary: The width of a block's tile.}
      TILE_Y: {values: [16, 24, 32], default: 16, summary: Its height.}
      PATCHES: {values: [1, 2, 3, 4], default: 2, summary: Patches whose sums a team holds.}
      STAGES: {values: [3, 4], default: 4, summary: Blocks of 8 projections in shared memory.}
      CACHE_BLOCK: {values: [512, 1024, 2048], summary: Projections in a launch; their geometry stays in shared memory.}
      BURST: {values: [1], summary: Pairs of bins whose weights are made before their products start.}
      PENDING: {values: [0], summary: Bursts that may still run while the next is prepared.}
      TEAM: {values: [32], summary: Threads that work on one product.}
    let:
      columns: "STORAGE == 'split' ? 2 * SLICE_BLOCK : SLICE_BLOCK"
      summing: 2 * TILE_X * TILE_Y / PATCHES
      threads: summing + 128
      at_launch: 65536 / threads / 8 * 8
      registers: "TEAM == 32 ? at_launch : (at_launch * threads - 4096) / summing / 8 * 8"
      slot_bins: sqrt((TILE_X - 1) * (TILE_X - 1) + (TILE_Y - 1) * (TILE_Y - 1)) + 4
      bytes: STAGES * (slot_bins * 16 * columns + 16) + CACHE_BLOCK * 16 + CACHE_BLOCK * TILE_X * TILE_Y / TEAM
    constraints:
      - columns <= 128 && bytes <= 227 * 1024
      - "TILE_X >= TILE_Y && TILE_Y % ((TEAM == 32 ? 4 : 8) * PATCHES) == 0"
      - summing >= 256 && threads <= 1024
      - PATCHES * columns / 2 + 40 <= registers
    block: [threads]
    grid: ["ceil_div(side, TILE_X) * ceil_div(side, TILE_Y)", groups]
    shared_bytes: bytes
    accuracy: "STORAGE == 'split' ? 'exact' : 'standard'"

  wgmma:
    <<: *mma
    summary: The same on Hopper's asynchronous tensor cores, four warps to each patch of 8 x 8 pixels.
    requires: {arch: sm_90a}
    macros:
      <<: *tensor_macros
      BURST: {values: [1, 2], summary: Pairs of bins whose weights are made before their products start.}
      PENDING: {values: [0, 1, 2], default: 1, summary: Bursts that may still run while the next is prepared.}
      TEAM: {values: [128], summary: Threads that work on one product.}

  direct:
    summary: One thread sums a tile, with slices as vector lanes. Made for the CPU.
    source: kernels/backproject/direct.cu
    entry: backproject
    args: [batch]
    requires: {backend: cpu}
    macros:
      SLICE_BLOCK: {values: [1, 4, 8, 16], summary: Slices that share one coordinate.}
      TILE: {values: [16, 32], summary: The side of a tile.}
    constraints: [TILE * TILE * SLICE_BLOCK <= 8192]
    block: [1]
    grid: ["ceil_div(side, TILE)", "ceil_div(side, TILE)", groups]

work: {amount: updates, unit: updates}
reference: {KERNEL: alu, SLICE_BLOCK: 2, OVERSAMPLE: 0}
# A group costs the same however full it is. `slices` counts those that could share one, and picks the kernel. `group`
# counts those that a slab can hold, and picks only its size, so that a cap on memory does not change the arithmetic.
shipped:
  sm_90:
    - {KERNEL: wgmma, SLICE_BLOCK: 128, STORAGE: float16, TILE_X: 16, PATCHES: 1, STAGES: 3, CACHE_BLOCK: 2048,
       PENDING: 2, when: "5 * round_up(group, 128) < 6 * round_up(group, 64)"}
    - {KERNEL: wgmma, SLICE_BLOCK: 64, STORAGE: float16, STAGES: 3, CACHE_BLOCK: 2048,
       when: "group > 32"}
    - {KERNEL: wgmma, SLICE_BLOCK: 32, STORAGE: float16, TILE_Y: 24, PATCHES: 3, STAGES: 3, CACHE_BLOCK: 2048,
       BURST: 2, PENDING: 2, when: "group > 16"}
    - {KERNEL: wgmma, SLICE_BLOCK: 16, STORAGE: float16, TILE_Y: 32, PATCHES: 4, STAGES: 3, CACHE_BLOCK: 2048,
       BURST: 2, PENDING: 2, when: "slices > 4"}
    - {KERNEL: wgmma, SLICE_BLOCK: 64, STORAGE: split, TILE_X: 16, PATCHES: 1, STAGES: 3, CACHE_BLOCK: 2048,
       PENDING: 0, when: "7 * round_up(group, 64) < 8 * round_up(group, 32)"}
    - {KERNEL: wgmma, SLICE_BLOCK: 32, STORAGE: split, CACHE_BLOCK: 2048, PENDING: 0,
       when: "group > 16"}
    - {KERNEL: wgmma, SLICE_BLOCK: 16, STORAGE: split, CACHE_BLOCK: 2048, PENDING: 0, when: "slices > 12"}
    - {KERNEL: hybrid, SLICE_BLOCK: 4, STORAGE: float16, MIN_BLOCKS: 4,
       when: "slices > 2 && size >= 512"}
  sm_80:
    - {KERNEL: mma, SLICE_BLOCK: 64, STORAGE: float16, TILE_X: 24, STAGES: 3, CACHE_BLOCK: 1024,
       when: "group > 32"}
    - {KERNEL: mma, SLICE_BLOCK: 32, STORAGE: float16, STAGES: 3, CACHE_BLOCK: 1024, when: "slices >= 8"}
    - {KERNEL: mma, SLICE_BLOCK: 32, STORAGE: split, TILE_X: 24, STAGES: 3, CACHE_BLOCK: 1024,
       when: "group > 16"}
  cuda: # Within the 99 KiB of shared memory that every GPU since sm_80 has.
    - {KERNEL: mma, SLICE_BLOCK: 32, STORAGE: float16, STAGES: 3, when: "slices >= 8"}
    - {KERNEL: mma, SLICE_BLOCK: 16, STORAGE: split, STAGES: 3, when: "slices > 12"}
    - {KERNEL: alu, SLICE_BLOCK: 2, PPT: 4, MIN_BLOCKS: 4, when: "slices > 1 && size >= 1024"}
    - {KERNEL: alu, SLICE_BLOCK: 2, MIN_BLOCKS: 4, when: "slices > 1"}
    - {KERNEL: alu, SLICE_BLOCK: 1, PPT: 4, PROJ_BLOCK: 32, when: size >= 1024}
    - {KERNEL: alu, SLICE_BLOCK: 1, PROJ_BLOCK: 32, MIN_BLOCKS: 4}
  cpu:
    - {KERNEL: direct, SLICE_BLOCK: 16, when: group > 8}
    - {KERNEL: direct, SLICE_BLOCK: 8, when: group > 4}
    - {KERNEL: direct, SLICE_BLOCK: 4, when: group > 1}
    - {KERNEL: direct, SLICE_BLOCK: 1}
