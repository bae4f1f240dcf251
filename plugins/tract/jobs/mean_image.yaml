summary: Averages some of a scan's volumes.
source: kernels/maps/mean_image.cu
entry: mean_image
args: [dwi, voxel_count, volumes, listed, listed_count, means]
macros:
  BLOCK: {values: [32, 64, 128, 256], default: 128, summary: "Threads per block, each with a voxel."}
block: [BLOCK]
grid: ["ceil_div(voxel_count, BLOCK)"]
