summary: Compute a phantom's exact line integrals.
include: [shared/phantom.yaml]
outputs:
  sinogram: {dtype: float32, rank: 3, summary: "Attenuation as (angle, row, column)."}
params:
  columns: {type: int32, default: 256, min: 4, max: 65536, summary: "The width of the detector, and the side of a slice."}
  rows: {type: int32, default: 64, min: 1, summary: "The height of the detector, and the number of slices."}
  center: {type: float64, optional: true, unit: pixels, summary: The column of the axis; the middle if unset.}
  half_acquisition:
    type: bool
    default: false
    summary: >-
      For a scan about an axis near an edge. If unset, `center` is then at 90% of the width, `radius` reaches towards the
      farther edge, and `rotation` is 360.
  projections: {type: int32, default: 360, min: 1, max: 1000000, summary: How many to take at even steps.}
  rotation: {type: float64, optional: true, unit: degrees, summary: "The turn from 0, whose end is left out; 180 if unset."}
jobs: [phantom_sinogram]
