# For a model that is fitted in each voxel.
inputs:
  dwi: {dtype: float32, rank: 4, summary: "A scan from tract.read."}
  mask:
    rank: [3, 4]
    dtype: [bool, real]
    optional: true
    summary: Where to fit, on any grid. The outputs are zero elsewhere.
