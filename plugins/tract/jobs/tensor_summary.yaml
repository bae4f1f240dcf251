summary: Fits tensors, for the estimate of a single bundle's signal.
source: kernels/maps/tensor_summary.cu
entry: summarize_tensors
args: [voxels, design, inverse, min_signal, summaries]
macros:
  BLOCK: {values: [32, 64, 128, 256], default: 128, summary: "Threads per block, each with a voxel."}
  UNROLL: {values: [1, 2, 4, 8], default: 4, summary: Volumes that a thread has under way at once.}
block: [BLOCK]
grid: ["ceil_div(voxel_count, BLOCK)"]
shipped:
  cpu: [{UNROLL: 1}]
