# Iterative reconstruction beside filtered back projection, with no data needed:
#
#   kiln run tomo_few_angles.yaml
#
# It simulates a noisy scan with far too few projections, and writes a picture from each method and a plot of the
# convergence. For a measured scan, set `algorithm` in tomo_beamline.yaml.
version: 1
vars:
  output: iterative.npy
  picture: iterative.png
  fbp_picture: fbp.png
  plot: convergence.png
  columns: 192
  rows: 8
  projections: 40
  photons: 10000 # fewer give more noise
  algorithm: tv # or sirt; or cgls, with min_value=null
  iterations: null # each algorithm has its own default
  regularization: null # for tv: 1 if unset; more flattens more
  min_value: 0 # attenuation is never negative
  accuracy: standard # or exact

steps:
  - id: scan
    op: tomo.phantom
    columns: ${columns}
    rows: ${rows}
    projections: ${projections}
    photons: ${photons}

  # The iterative methods take attenuation, not counts.
  - id: attenuation
    op: tomo.flat_field
    inputs: {flats: scan.flats, darks: scan.darks}

  - id: center
    op: tomo.center

  - id: iterative
    op: tomo.iterative
    inputs: &scan {sinogram: attenuation, center: center}
    algorithm: ${algorithm}
    iterations: ${iterations}
    regularization: ${regularization}
    min_value: ${min_value}
    plot_path: ${plot}
    accuracy: ${accuracy}

  - id: write
    op: io.write
    path: ${output}

  - id: picture
    op: io.write
    inputs: {array: iterative}
    path: ${picture}

  - id: fbp
    op: tomo.fbp
    inputs: *scan

  - id: fbp_picture
    op: io.write
    path: ${fbp_picture}
