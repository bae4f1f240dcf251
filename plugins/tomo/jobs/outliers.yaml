summary: Copies frames, and replaces the pixels that stand out from the median of their neighbourhood.
source: kernels/outliers.cu
entry: remove_outliers
args: [frames, samples, witness, results, threshold, counter]
macros:
  BLOCK: {values: [64, 128, 256], default: 128, summary: Threads per block.}
  VECTOR: {values: [1, 2, 4, 8], summary: The width of a thread's patch.}
  PATCH_ROWS: {values: [4, 8, 16], default: 8, summary: Its height.}
constraints: ["columns % VECTOR == 0", "VECTOR * sample_bytes <= 16", "VECTOR * PATCH_ROWS <= 64"]
block: [BLOCK]
grid: ["ceil_div(columns / VECTOR * ceil_div(rows, PATCH_ROWS), BLOCK) * count"]
shipped:
  cuda: [{VECTOR: 8, when: SIDE <= 5}, {VECTOR: 4, when: SIDE <= 7}, {VECTOR: 2}]
  cpu: [{VECTOR: 4}]
