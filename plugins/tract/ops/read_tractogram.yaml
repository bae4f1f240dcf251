summary: Read streamlines from a TRK, TCK or TRX file.
description: >
  Only the points are read, and streamlines without any are dropped. The step reports `streamlines` and `points`.
inputs:
  reference: {optional: true, summary: "An image on the scan's grid, for a file that does not record it, as TCK."}
outputs:
  streamlines: {dtype: float32, ragged: true, summary: Points in RAS+ mm.}
params:
  path: {type: input_path, summary: "A name that ends in .trk, .tck or .trx, or a TRX folder."}
