summary: Reduces each bin in one thread.
source: kernels/geometry/bin.cu
entry: bin
args: [image, result, count, extents, sizes, pads, cval]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(count, BLOCK)"]
work: {amount: bytes, unit: bytes}
