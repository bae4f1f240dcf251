summary: Show the ODF and the peaks that tract.bootstrap finds at given points, for given draws.
description: It runs the tracker's own kernel for one step, to compare it with other programs or to see a draw's spread.
inputs:
  dwi: {dtype: float32, rank: 4, summary: "From tract.read, with one shell."}
  points: {memory: host, rank: 2, summary: "RAS+ mm, as (point, xyz). Beyond the image, its border's values hold."}
  draws: {dtype: int32, memory: host, rank: 2, summary: "For each point and weighted volume, the one whose residual it gets."}
outputs:
  odf: {dtype: float32, memory: host, summary: "(point, vertex), before `pmf_threshold`."}
  peaks: {dtype: int32, memory: host, summary: "For each point, the vertices of its peaks from the largest, and then -1."}
params:
  model: {type: string, default: csa, choices: [csa, opdt], summary: The model of the ODF.}
  sh_order:
    type: int32
    optional: true
    min: 2
    max: 20
    summary: The order of the harmonics. Unset, it is 6, or 4 with fewer than 35 directions, or 2 with fewer than 19.
  smoothing: {type: float64, default: 0.006, min: 0, summary: The weight of the Laplace-Beltrami penalty.}
  min_signal: {type: float64, default: 1, min: 1.0e-15, max: 1.0e+15, summary: Lower signals are raised to this.}
  sphere:
    type: [int32, input_path]
    default: 362
    min: 6
    max: 4096
    summary: The number of directions on a hemisphere, or a file of them.
  pmf_threshold: {type: float64, default: 0, min: 0, max: 1, summary: Values of the ODF below this share of its largest count as 0.}
  relative_peak_threshold: {type: float64, default: 0.25, min: 0, max: 1, summary: "The least height of a peak, as a share of the largest's."}
  min_separation_angle: {type: float64, default: 45, min: 0, max: 90, unit: degrees, summary: A peak nearer to a larger one is dropped.}
jobs: [track, track_magnitude, track_field]
