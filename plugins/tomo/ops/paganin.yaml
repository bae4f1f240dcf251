summary: Retrieve the phase of a homogeneous sample from projections taken at one distance.
description: >
  Each projection's spectrum is divided by 1 + pi lambda z (delta/beta) (u^2 + v^2), after padding with its edge
  values. The step reports the `energy`, `distance` and `pixel_size` that it used, the filter's width `blur_pixels`,
  and the counts `non_finite_samples` and `floored_samples`.
inputs:
  transmission:
    dtype: float32
    rank: 3
    summary: "(angle, row, column), before the logarithm: from tomo.flat_field with `log: false`."
outputs:
  retrieved: {dtype: float32, rank: 3, summary: "The transmission just behind the sample, or its attenuation."}
params:
  delta_beta:
    type: float64
    min: 0
    summary: The ratio of the refractive index's decrement to its imaginary part; larger values smooth more.
  energy: {type: float64, optional: true, min: 0.01, max: 1000, unit: keV, summary: Of the photons; by default the scan's.}
  distance:
    type: float64
    optional: true
    min: 0
    unit: m
    summary: From the sample to the detector; by default the scan's.
  pixel_size:
    type: float64
    optional: true
    min: 1.0e-12
    unit: m
    summary: The side of a pixel of the input; by default the spacing of its axes.
  log: {type: bool, default: false, summary: "Give the attenuation -ln(max(T, 1e-6)), as tomo.minus_log would."}
jobs: [paganin_pad, paganin_multiply, paganin_crop]
