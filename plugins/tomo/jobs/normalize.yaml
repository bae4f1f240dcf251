summary: Turns counts into transmission or attenuation, and repairs what is not finite.
source: kernels/normalize.cu
entry: normalize
args: [samples, offsets, gains, results, repairs, frames, pixels, width, ceiling, item_lines, items,
       counted_begin, counted_end]
macros:
  BLOCK: {values: [64, 128, 256], default: 256, summary: Threads per block.}
  VECTOR: {values: [1, 2, 4], default: 1, summary: Neighbouring pixels that a thread moves at once.}
  FRAMES: {values: [1, 4, 8], default: 8, summary: Frames that a thread takes its pixels through.}
constraints: ["columns % VECTOR == 0"]
block: [BLOCK]
grid: ["ceil_div(pixels, BLOCK * VECTOR) * ceil_div(frames, FRAMES)"]
shipped:
  cuda: [{VECTOR: 4, FRAMES: 4}, {VECTOR: 2, FRAMES: 8}, {VECTOR: 1, FRAMES: 8}]
  cpu: [{VECTOR: 4, FRAMES: 4}, {VECTOR: 1, FRAMES: 4}]
