summary: Compute a phantom's exact line integrals.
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
  kind: {type: string, default: head, choices: [head, disk], summary: "Nested ellipsoids, or one disk in every slice."}
  radius:
    type: float64
    optional: true
    min: 0.5
    unit: pixels
    summary: The largest semi-axis; if unset, 90% of the distance from the axis to the nearer edge.
  value:
    type: float64
    optional: true
    min: 0
    unit: 1/pixel
    summary: The attenuation of the disk or the skull; 1.5 / radius if unset.
  projections: {type: int32, default: 360, min: 1, max: 1000000, summary: How many to take at even steps.}
  rotation: {type: float64, optional: true, unit: degrees, summary: "The turn from 0, whose end is left out; 180 if unset."}
jobs: [phantom_sinogram]
