summary: Take the minimum of each neighbourhood, which shrinks what is bright.
description: As scipy.ndimage.grey_erosion, or binary_erosion for a bool image.
include: [shared/footprint.yaml, shared/morphology.yaml]
outputs:
  result: {summary: The eroded image.}
jobs: [rank_network, rank_lines, rank_pad, rank_runs, rank_doubling, rank_bits_pack, rank_bits_erode, rank_bits_unpack]
