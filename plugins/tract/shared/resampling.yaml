# The model whose residuals the bootstrap resamples.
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
