# One slice at a sweep of centres, to choose the centre by eye:
#
#   kiln run tomo_center.yaml --set input=scan.h5
#
# Open centers.png. A wrong centre turns points into arcs, which open the other way on the other side of the right one;
# in a scan of a full turn it doubles edges. Give the number above the sharpest tile to tomo_fbp.yaml as `center`.
version: 1
vars:
  input: null # a DataExchange or NXtomo file
  output: centers.png # the contact sheet
  stack: null # also keeps the slices at full size, as (center, row, column): .h5, .npy or .tif

  # Only for files that follow neither layout, or that are wrong about something; tomo_fbp.yaml explains them.
  data_path: null
  flats_path: null
  darks_path: null
  image_key_path: null
  angles_path: null
  angles: null
  angle_range: null
  endpoint: null
  angle_unit: null

  row: null # the detector row; the middle one if unset
  center: auto # the middle of the sweep: `auto` searches for it, and a number is taken as given
  reach: 6 # how far to go on either side of it, in pixels
  range: null # or the [first, last] centre, and no search; use it where the search fails
  step: 0.5
  half_acquisition: false # true for a full turn about an axis near either edge

  size: null # the side of a slice; a small one shows the part about the axis in full detail
  tile: 640 # larger slices are shrunk to this on the sheet
  window: null # the values [low, high] shown as black and white; from the percentiles of all tiles if unset
  mask: true # the corners hold no data, and would widen that window
  filter: ramp # hann helps on noisy scans
  weighting: null # `gaps` for uneven angles

steps:
  # Only the one row is read.
  - id: read
    op: tomo.read
    path: ${input}
    data_path: ${data_path}
    flats_path: ${flats_path}
    darks_path: ${darks_path}
    image_key_path: ${image_key_path}
    angles_path: ${angles_path}
    angles: ${angles}
    angle_range: ${angle_range}
    endpoint: ${endpoint}
    angle_unit: ${angle_unit}

  - id: center
    op: tomo.center
    unless: ${range}
    inputs: {sinogram: read.projections, flats: read.flats, darks: read.darks}
    center: ${center}
    row: ${row}
    half_acquisition: ${half_acquisition}

  - id: sweep
    op: tomo.center_sweep
    inputs: {sinogram: read.projections, flats: read.flats, darks: read.darks, center: center.center}
    row: ${row}
    range: ${range}
    reach: ${reach}
    step: ${step}
    half_acquisition: ${half_acquisition}
    size: ${size}
    tile: ${tile}
    window: ${window}
    mask: ${mask}
    filter: ${filter}
    weighting: ${weighting}
    sheet_path: ${output}

  - id: write
    op: io.write
    when: ${stack}
    path: ${stack}
