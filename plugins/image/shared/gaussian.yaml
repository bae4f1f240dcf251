# The extent and the unit of a Gaussian.
params:
  truncate: {type: float64, default: 4, min: 0, summary: The Gaussian ends this many deviations from its centre.}
  radius:
    type: [int32, list(int32)]
    optional: true
    min: 0
    summary: Where it ends in pixels, in place of `truncate`.
  spacing:
    type: [bool, float64, list(float64)]
    default: false
    summary: The distance between pixels, or `true` for the image's own. `sigma` and derivatives are then in its unit.
