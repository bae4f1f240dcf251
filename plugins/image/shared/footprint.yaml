# The image and the window of the median and of morphology.
inputs:
  image:
    dtype: [bool, real]
    rank: [1, 2, 3, 4]
    summary: The image or volume.
params:
  size:
    type: [int32, list(int32)]
    optional: true
    min: 1
    max: 32767
    summary: The side of the footprint, for all axes or for each. An axis with 1 is left alone.
  radius:
    type: [int32, list(int32)]
    optional: true
    min: 0
    max: 16383
    summary: How far the footprint reaches from its centre, in place of `size`; 1 if neither is given.
  footprint:
    type: string
    optional: true
    choices: [box, ball, disk, diamond, cross]
    summary: Its shape; by default a box for `size`, a ball for `radius`, and a cross if neither is given.
