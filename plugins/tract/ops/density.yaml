summary: Count the streamlines in each voxel.
description: A streamline counts once in every voxel that holds at least one of its points.
inputs:
  streamlines: {dtype: float32, ragged: true, summary: Points in RAS+ mm.}
  reference: {optional: true, memory: host, summary: An image whose grid the map takes in place of the scan's.}
outputs:
  density: {dtype: uint32, rank: 3, summary: "Streamlines per voxel, as (x, y, z)."}
jobs: [density]
