summary: Smooths an image by the median of a cube.
source: kernels/maps/median_image.cu
entry: median_image
args: [image, size_x, size_y, size_z, medians]
macros:
  BLOCK: {values: [32, 64, 128, 256], default: 128, summary: "Threads per block, each with a voxel."}
block: [BLOCK]
grid: ["ceil_div(voxel_count, BLOCK)"]
