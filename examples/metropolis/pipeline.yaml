# Fits a model of your own, here to data drawn on the spot:  kiln run examples/metropolis/pipeline.yaml
version: 1
vars:
  output: posterior.tsv
steps:
  # For data in a file: {op: io.read, path: data.npy, dtype: float64}
  - {op: genetics.normal, shape: [200], mean: 3, sigma: 2, dtype: float64}
  - id: fit
    op: genetics.metropolis
    model: normal_model.cuh
    parameters:
      - {name: mean}
      - {name: sigma, start: 1, min: 0}
    path: ${output}
