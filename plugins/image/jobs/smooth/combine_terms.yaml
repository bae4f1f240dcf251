summary: Adds up the axes' derivatives, or takes their magnitude.
source: kernels/smooth/combine.cu
entry: combine
args: [terms, results, count]
macros:
  THREADS: {values: [1, 128, 256], default: 256, summary: Threads per block.}
  PPT: {values: [1, 2, 4, 4096], default: 2, summary: Results per thread.}
block: [THREADS]
grid: ["ceil_div(count, THREADS * PPT)"]
shipped:
  cpu: [{THREADS: 1, PPT: 4096}]
