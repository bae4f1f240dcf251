summary: Rounds voxels to the levels of a window, and counts those outside it.
source: kernels/quantize.cu
entry: quantize
args: [volume, levels, counters, count, low, levels_per_unit, masked]
macros:
  QUANTIZE_THREADS: {values: [1, 128, 256, 512], default: 256, summary: Threads that share a run.}
  QUANTIZE_RUN: {values: [4096, 16384, 65536], default: 16384, summary: Voxels that a block takes.}
block: [QUANTIZE_THREADS]
grid: ["ceil_div(count, QUANTIZE_RUN)"]
shipped:
  cpu: {QUANTIZE_THREADS: 1, QUANTIZE_RUN: 65536}
