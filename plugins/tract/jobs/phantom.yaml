summary: Computes the phantom's samples, two in each thread.
source: kernels/phantom/phantom.cu
entry: make_phantom
args: [phantom, gradients, dwi, mask, first_voxel, voxels]
macros:
  BLOCK: {values: [64, 128, 256], default: 256, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(voxels * ceil_div(volumes, 2), BLOCK)"]
