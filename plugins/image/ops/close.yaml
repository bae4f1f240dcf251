summary: Dilate and then erode, which fills dark details smaller than the footprint.
description: As scipy.ndimage.grey_closing, or binary_closing for a bool image.
include: [shared/footprint.yaml, shared/morphology.yaml]
outputs:
  result: {summary: The closed image.}
jobs: [rank_network, rank_lines, rank_pad, rank_runs, rank_doubling, rank_bits_pack, rank_bits_erode, rank_bits_unpack]
