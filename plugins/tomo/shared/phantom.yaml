# The object of all phantoms.
params:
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
