summary: Gives every element the label of its run.
source: kernels/label/paint.cu
entry: paint
args: [chunk, labels]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
  WIDTH: {values: [4, 8, 32], default: 4, summary: Neighbouring elements that a thread stores at once.}
  PPT: {values: [1, 2, 4], default: 4, summary: Such groups for each thread.}
block: [BLOCK]
grid: ["ceil_div(new_words * 32, BLOCK * WIDTH * PPT)"]
verify: bitwise
work: {amount: new_words * 128, unit: bytes}
shipped:
  cpu: {WIDTH: 32, PPT: 1}
