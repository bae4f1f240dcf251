summary: Finds the largest magnitude in an image, by which its records are scaled.
source: kernels/track/magnitude.cu
entry: largest_magnitude
args: [values, count, bits]
macros:
  BLOCK: {values: [1, 256], default: 256, summary: Threads per block.}
  PPT: {values: [64, 16384], summary: Values for each thread.}
constraints: [BLOCK * PPT == 16384]
block: [BLOCK]
grid: ["ceil_div(count, BLOCK * PPT)"]
shipped:
  cpu: [{BLOCK: 1, PPT: 16384}]
