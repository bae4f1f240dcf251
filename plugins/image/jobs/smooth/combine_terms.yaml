summary: Adds up the axes' derivatives, or takes their magnitude.
source: kernels/smooth/combine.cu
entry: combine
args: [terms, results, count]
macros:
  BLOCK: {values: [1, 128, 256], default: 256, summary: Threads per block.}
  PPT: {values: [1, 2, 4, 4096], default: 2, summary: Results per thread.}
block: [BLOCK]
grid: ["ceil_div(count, BLOCK * PPT)"]
shipped:
  cpu: [{BLOCK: 1, PPT: 4096}]
