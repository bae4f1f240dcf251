summary: Fits tensors, and derives their maps.
source: kernels/maps/tensor.cu
entry: tensor_maps
args: [voxels, design, inverse, min_signal, least, fa, md, color, direction]
macros:
  BLOCK: {values: [32, 64, 128, 256], default: 128, summary: "Threads per block, each with a voxel."}
  UNROLL: {values: [1, 2, 4, 8], default: 4, summary: Volumes that a thread has under way at once.}
block: [BLOCK]
grid: ["ceil_div(voxel_count, BLOCK)"]
shipped:
  cpu: [{UNROLL: 1}]
