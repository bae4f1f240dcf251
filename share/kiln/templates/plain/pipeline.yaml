# With this folder on KILN_PLUGIN_PATH:
#
#   kiln run pipeline.yaml
#   kiln run pipeline.yaml --set input=image.tif --set gain=3
version: 1
vars:
  input: null # NPY, HDF5, NIfTI or TIFF; without one, a picture of rings
  output: my_plugin.npy
  gain: 2
  macros: {} # try --set 'macros={PPT: 1}'

steps:
  - op: io.read
    when: ${input}
    path: ${input}
    dtype: float32
  - op: my_plugin.rings
    unless: ${input}
  - op: my_plugin.scale
    inputs: {image: [read, rings]} # the first of these that is there
    gain: ${gain}
    macros: ${macros}
  - op: io.write
    path: ${output}
