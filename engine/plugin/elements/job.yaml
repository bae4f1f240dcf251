# The job of every element-wise operation.
source: kernel.cu
entry: map_elements
args: [inputs, numbers, result, count, is_aligned]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
  WIDTH: {values: [1, 4, 8, 16], default: 4, summary: Neighbouring elements that a thread loads at once.}
  PPT: {values: [1, 2, 4], default: 2, summary: Such groups for each thread.}
block: [BLOCK]
grid: ["ceil_div(count, BLOCK * WIDTH * PPT)"]
work: {amount: count * element_bytes, unit: bytes}
shipped:
  cpu: {WIDTH: 16, PPT: 1, BLOCK: 512}
  cuda:
    - {when: element_bytes <= 3, WIDTH: 16, PPT: 2}
    - {when: element_bytes <= 6, WIDTH: 8, PPT: 2}
