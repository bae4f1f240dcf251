summary: Simulate a raw scan of a phantom, with flats and darks.
description: >
  The outputs are those of tomo.read. With the same parameters, tomo.phantom_sinogram gives the exact attenuation
  and tomo.phantom_volume the true volume.
include: [shared/phantom.yaml]
outputs:
  projections: {dtype: uint16, rank: 3, summary: "Counts as (angle, row, column)."}
  flats: {dtype: uint16, rank: 3, summary: "Frames without the phantom, as (frame, row, column)."}
  darks: {dtype: uint16, rank: 3, summary: Frames without the beam.}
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
  photons: {type: float64, default: 20000, min: 1, max: 50000, summary: The open beam's counts in a pixel.}
  dark: {type: float64, default: 100, min: 0, max: 4000, summary: The counts without the beam.}
  unevenness:
    type: float64
    default: 0.3
    min: 0
    max: 0.5
    summary: The beam's fall towards the edges. Gains and dark levels scatter by a tenth of it.
  frames: {type: int32, default: 10, min: 1, max: 10000, summary: "The number of flats, and of darks."}
  noise: {type: bool, default: true, summary: "Add noise with the variance of photon counts."}
  random_seed: {type: int64, default: 0, summary: Chooses the noise and the pattern of the pixels.}
jobs: [phantom_frames]
