summary: Erode and then dilate, which removes bright details smaller than the footprint.
description: As scipy.ndimage.grey_opening, or binary_opening for a bool image.
include: [shared/footprint.yaml, shared/morphology.yaml]
outputs:
  result: {summary: The opened image.}
jobs: [rank_network, rank_lines, rank_pad, rank_runs, rank_doubling, rank_bits_pack, rank_bits_erode, rank_bits_unpack]
