# Brightens the dark parts of an image or a volume:
#
#   KILN_PLUGIN_PATH=examples kiln run examples/tone/pipeline.yaml --set input=image.tif
version: 1
vars:
  input: null # NPY, HDF5 or TIFF, without negative values
  output: toned.npy
  power: 0.5
  macros: {} # try --set macros=large_blocks, or --set 'macros={BLOCK: 128}'

steps:
  - op: io.read
    path: ${input}
    dtype: float32
  - op: tone.gamma
    power: ${power}
    macros: ${macros}
  - op: io.write
    path: ${output}
