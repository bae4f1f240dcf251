summary: Sample a phantom in the geometry of its reconstruction.
include: [shared/phantom.yaml]
outputs:
  volume: {dtype: float32, rank: 3, summary: "Attenuation per pixel as (slice, row, column)."}
params:
  columns: {type: int32, default: 256, min: 4, max: 65536, summary: "The width of the detector, and the side of a slice."}
  rows: {type: int32, default: 64, min: 1, summary: "The height of the detector, and the number of slices."}
  center: {type: float64, optional: true, unit: pixels, summary: The column of the axis; the middle if unset.}
  half_acquisition:
    type: bool
    default: false
    summary: >-
      For a scan about an axis near an edge. If unset, `center` is then at 90% of the width, `radius` reaches towards the
      farther edge, and `size` is that of tomo.fbp with this centre given.
  size: {type: int32, min: 1, max: 131072, optional: true, unit: pixels, summary: The side of a slice; the detector's width if unset.}
jobs: [phantom_volume]
