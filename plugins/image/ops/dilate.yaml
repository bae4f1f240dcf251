summary: Take the maximum of each neighbourhood, which grows what is bright.
description: As scipy.ndimage.grey_dilation, or binary_dilation for a bool image.
include: [shared/footprint.yaml, shared/morphology.yaml]
outputs:
  result: {summary: The dilated image.}
jobs: [rank_network, rank_lines, rank_pad, rank_runs, rank_doubling, rank_bits_pack, rank_bits_erode, rank_bits_unpack]
