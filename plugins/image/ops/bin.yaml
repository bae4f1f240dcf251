summary: Reduce blocks of elements to one each, as scikit-image's block_reduce and downscale_local_mean do.
inputs:
  image:
    dtype: [bool, real]
    rank: [1, 2, 3, 4, 5, 6, 7, 8]
    summary: Any image.
outputs:
  result: {summary: One element for each bin.}
params:
  factor: {type: [int32, list(int32)], default: 2, min: 1, summary: "The bin's size, for all axes or for each."}
  func: {type: string, choices: [mean, sum, min, max], default: mean, summary: What a bin becomes.}
  remainder:
    type: string
    choices: [pad, trim, partial]
    default: pad
    summary: A last bin that the image does not fill is padded with `cval`, left out, or reduced over what it holds.
  cval: {type: float64, choices: [nan, inf, -inf], default: 0, summary: What pads a last bin.}
  dtype:
    type: dtype
    choices: [bool, real]
    optional: true
    summary: The result's type. By default a mean is real, a sum of integers has 64 bits, and the rest keep the image's.
jobs: [bin]
