summary: Copies elements at regular steps along each axis, from the image or its border.
source: kernels/geometry/gather.cu
entry: gather
args: [image, result, rows, rank, sizes, starts, steps, extents, strides, inside_begin, inside_end, origin, border, cval]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
  BYTES: {values: [4, 8, 16, 64], default: 16, summary: Neighbouring bytes that a thread stores at once.}
  PPT: {values: [1, 2, 4, 8], default: 4, summary: Such groups for each thread.}
constraints: [BYTES >= element_bytes]
block: [BLOCK]
grid: ["ceil_div(rows * ceil_div(columns * element_bytes, BYTES * PPT), BLOCK)"]
verify: bitwise
work: {amount: 2 * rows * columns * element_bytes, unit: bytes}
shipped:
  cpu: {BYTES: 64, PPT: 4}
