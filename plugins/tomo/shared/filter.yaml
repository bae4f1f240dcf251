# The filter of the rows.
params:
  filter:
    type: string
    default: ramp
    choices: [ramp, shepp-logan, shepp_logan, cosine, hamming, hann]
    summary: The window on the ramp, from the sharpest to the smoothest.
  padding:
    type: string
    default: edge
    choices: [edge, zero]
    summary: What continues a row beyond the detector.
