# Tractography without data: fibres that wind around an axis, crossed by a straight bundle.
#
#   kiln run tract_phantom
#
# This leaves a picture, phantom_tracts.png. On a GPU, try --set seed_count=10000000 --set 'shape=[81,106,76]'.
version: 1
vars:
  picture: phantom_tracts.png
  output: null # also write the streamlines, as .trk, .tck or .trx
  shape: [41, 53, 38] # voxels of 2 mm
  directions: 64
  model: csa # or opdt
  seed_count: 5000 # random points, each with a streamline for every peak
  random_seed: 1
  accuracy: standard
  macros: {}

steps:
  - {id: scan, op: tract.phantom, shape: "${shape}", directions: "${directions}"}
  - id: track
    op: tract.bootstrap
    inputs: {seeds: scan.mask, stop_map: scan.mask}
    model: ${model}
    seed_count: ${seed_count}
    stop_threshold: 0.5
    random_seed: ${random_seed}
    accuracy: ${accuracy}
    macros: ${macros}
  - {id: preview, op: tract.preview, path: "${picture}"}
  - {id: write, op: tract.write_tractogram, inputs: {streamlines: track}, path: "${output}", when: "${output}"}
