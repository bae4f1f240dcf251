summary: Makes the record of each voxel.
source: kernels/track/field.cu
entry: make_records
args: [image, voxels, volumes, matrix, record_size, records]
macros:
  PPT: {values: [4, 8], default: 8, summary: Voxels for each thread.}
block: [128]
grid: ["ceil_div(ceil_div(voxels, PPT) * (record_size / 8), 128)"]
