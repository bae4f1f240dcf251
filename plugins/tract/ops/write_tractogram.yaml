summary: Write streamlines as a TRK, TCK or TRX file.
description: >
  The file is written as the streamlines arrive, and the same streamlines give the same bytes. The step reports
  `streamlines` and `points`.
inputs:
  streamlines: {dtype: float32, ragged: true, summary: Points in RAS+ mm.}
params:
  path: {type: output_path, endings: [.trk, .tck, .trx], summary: The ending chooses the format.}
