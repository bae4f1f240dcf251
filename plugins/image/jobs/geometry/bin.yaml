summary: Reduces each bin in one thread.
source: kernels/geometry/bin.cu
entry: bin
args: [image, result, rows, extents, sizes, pads, cval]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
  PPT: {values: [1, 2, 4, 8], summary: Neighbouring bins for each thread.}
let: {run_bytes: PPT * FACTOR_3 * element_bytes}
constraints: [PPT == 1 || run_bytes <= 64]
block: [BLOCK]
grid: ["ceil_div(rows * ceil_div(columns, PPT), BLOCK)"]
work: {amount: bytes, unit: bytes}
shipped:
  cuda:
    - {PPT: 8, when: &fills_a_load run_bytes <= 16 && columns >= 8 * PPT}
    - {PPT: 4, when: *fills_a_load}
    - {PPT: 2, when: *fills_a_load}
