kernels:
  registers:
    summary: Each thread turns a square of its own. The fastest for small elements in rows of a multiple of 16 bytes.
    source: kernels/geometry/transpose_registers.cu
    entry: transpose_in_registers
    args: &args [image, result, x_size, y_size, x_stride, y_stride, sizes, from_strides, to_strides]
    macros:
      BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
      BYTES: {values: [8, 16, 32], default: 16, summary: The length of the square's rows.}
      LANES: {values: [4, 8, 16], default: 8, summary: Threads side by side along the image's rows.}
    let: {side: BYTES / element_bytes}
    constraints: [side <= 16]
    block: [BLOCK]
    grid: ["planes * ceil_div(x_size, BLOCK / LANES * side) * ceil_div(y_size, LANES * side)"]
    verify: bitwise
  shared:
    summary: A block turns a tile in shared memory. It needs no alignment.
    source: kernels/geometry/transpose_shared.cu
    entry: transpose_in_shared
    args: *args
    macros:
      BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
      TILE: {values: [32, 64, 128], default: 64, summary: The tile's side in elements.}
    constraints: [TILE * (TILE + 4) * element_bytes <= 48 * 1024, TILE * TILE / BLOCK <= 64]
    block: [BLOCK]
    grid: ["planes * ceil_div(x_size, TILE) * ceil_div(y_size, TILE)"]
    verify: bitwise
work: {amount: 2 * planes * x_size * y_size * element_bytes, unit: bytes}
shipped:
  cpu:
    - {when: element_bytes >= 4, KERNEL: registers, BYTES: 32, LANES: 16}
    - {KERNEL: registers, BYTES: 8, LANES: 16}
  cuda:
    - {when: element_bytes >= 4, KERNEL: shared, BLOCK: 512}
    - {when: "!is_aligned", KERNEL: shared, BLOCK: 512, TILE: 128}
