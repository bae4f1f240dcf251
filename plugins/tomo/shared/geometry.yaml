# The slices of filtered back projection.
params:
  half_acquisition:
    type: bool
    optional: true
    summary: The scan is a full turn about an axis near either edge. If unset, as the tomo.center step says.
  size:
    type: int32
    min: 1
    max: 32768
    optional: true
    unit: pixels
    summary: >-
      The side of a slice; if unset, the detector's width. For half-acquisition it is the field about a given centre, or
      the widest that a search could find.
