# The job of every element-wise operation.
source: kernel.cu
entry: map_elements
args: [inputs, sizes, numbers, result, count, alignment]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
  WIDTH: {values: [1, 2, 4, 8, 16], default: 4, summary: Neighbouring elements that a thread loads at once.}
  PPT: {values: [1, 2, 4], default: 2, summary: Such groups for each thread.}
block: [BLOCK]
grid: ["ceil_div(count, BLOCK * WIDTH * PPT)"]
work: {amount: count * element_bytes, unit: bytes}
shipped:
  cpu: {WIDTH: 16, PPT: 1, BLOCK: 512}
  cuda:
    - {when: widest_bytes == 1, WIDTH: 16, PPT: 2}
    - {when: widest_bytes == 2, BLOCK: 128, WIDTH: 8, PPT: 1}
    - {when: widest_bytes >= 8, BLOCK: 128, WIDTH: 2, PPT: 2}
    - {BLOCK: 128}
