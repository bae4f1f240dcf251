# A whole reconstruction that needs no data:
#
#   kiln run tomo_demo.yaml
#
# It simulates a noisy scan of a head phantom whose axis is off the detector's middle, finds that axis, and
# reconstructs. On a GPU, try --set columns=2048 --set projections=2048 --set axis=1060.25.
version: 1
vars:
  output: phantom.npy
  picture: phantom.png
  columns: 320
  rows: 16
  projections: 480
  axis: 168.25 # where the simulation puts the axis; the search is not told
  photons: 40000 # fewer give more noise
  center: auto # a number two or three pixels off shows what a wrong centre looks like
  filter: ramp # or shepp-logan, cosine, hamming, hann
  accuracy: standard # or exact, fast
  macros: {}

steps:
  # Stands in for tomo.read: 16-bit projections under an uneven beam, with their flats and darks.
  - id: scan
    op: tomo.phantom
    columns: ${columns}
    rows: ${rows}
    projections: ${projections}
    center: ${axis}
    photons: ${photons}

  # A step's first input is the previous step's first output, unless `inputs` names another. Given flats,
  # these two steps turn the counts into attenuation themselves.
  - id: center
    op: tomo.center
    inputs: {flats: scan.flats, darks: scan.darks}
    center: ${center}

  - id: fbp
    op: tomo.fbp
    inputs: {sinogram: scan.projections, flats: scan.flats, darks: scan.darks, center: center.center}
    filter: ${filter}
    accuracy: ${accuracy}
    macros: ${macros}

  - id: write
    op: io.write
    path: ${output}

  # An output may feed several steps.
  - id: picture
    op: io.write
    inputs: {array: fbp.volume}
    path: ${picture}
