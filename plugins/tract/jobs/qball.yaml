summary: Fits CSA or OPDT coefficients, and derives GFA.
source: kernels/maps/qball.cu
entry: fit_qball
args: [voxels, order, b0_count, weights, min_signal, coefficients, gfa]
macros:
  BLOCK: {values: [32, 64, 128, 256], default: 128, summary: "Threads per block, each with a voxel."}
  UNROLL: {values: [1, 2, 4, 8], default: 4, summary: Volumes that a thread has under way at once.}
block: [BLOCK]
grid: ["ceil_div(voxel_count, BLOCK)"]
shipped:
  cpu: [{UNROLL: 1}]
