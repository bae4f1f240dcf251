summary: Find edges by the range of each neighbourhood.
description: As scipy.ndimage.morphological_gradient. For a bool image, the result is where the two differ.
include: [shared/footprint.yaml, shared/differences.yaml]
outputs:
  result: {summary: The dilation less the erosion.}
jobs: [rank_network, rank_lines, rank_pad, rank_runs, rank_doubling, rank_bits_pack, rank_bits_erode, rank_bits_unpack, rank_difference]
