summary: Keep the bright details smaller than the footprint.
description: As scipy.ndimage.white_tophat. For a bool image, the result is where the two differ.
include: [shared/footprint.yaml, shared/differences.yaml]
outputs:
  result: {summary: The image less its opening.}
jobs: [rank_network, rank_lines, rank_pad, rank_runs, rank_doubling, rank_bits_pack, rank_bits_erode, rank_bits_unpack, rank_difference]
