# From a raw parallel-beam scan to a volume:
#
#   kiln run tomo_fbp.yaml --set input=scan.h5 --set output=volume.h5
#
# The result is float32 (slice, row, column), in attenuation per pixel. The scan streams through the device in slabs
# of detector rows, so it may be larger than any memory. Try a few rows first, with --set 'rows=[1000,1004]'.
version: 1
vars:
  input: null # a DataExchange or NXtomo file
  output: null # the ending chooses the format: .h5, .npy or .tif, or a folder for one TIFF a slice

  # Only for files that follow neither layout, or that are wrong about something.
  data_path: null # the frames, as (frame, row, column)
  flats_path: null
  darks_path: null
  image_key_path: null # marks each frame as 0 projection, 1 flat, 2 dark or 3 invalid
  angles_path: null
  angles: null # replaces the file's angles: a list, or a text file
  angle_range: null # or [first, last] of evenly spaced ones
  endpoint: null # false if the last projection lies one step before the end of that range
  angle_unit: null # degrees or radians; if unset, what the file says, or else degrees
  pixel_size: null # in metres
  rows: null # [first, end) of the detector rows; all if unset

  # The column that the rotation axis projects to, counted from 0: `auto` searches one row, `per_row` searches each
  # (for a tilted axis), and a number, or a list with one for each row, is taken as given.
  center: auto
  center_row: null # the row that `auto` searches, counted among those read; the middle one if unset
  center_range: null # [lowest, highest] centre to try; 15% to 85% of the width if unset
  # True for a full turn about an axis near either edge. The search then tries every column, and a slice is up to twice
  # as wide as the detector.
  half_acquisition: false

  filter: ramp # the sharpest; shepp-logan, cosine, hamming and hann trade more and more detail for less noise
  padding: edge # how rows continue beyond the detector; `zero` suits only samples with air on both sides
  size: null # the side of a slice in pixels; the width of the detector if unset
  weighting: null # `gaps` for uneven angles, `covered` if they also leave a wedge out; all count alike if unset
  mask: false # true keeps only the circle that fits a slice, and a number that fraction of its radius
  mask_value: 0 # what lies outside it
  accuracy: standard # exact, standard or fast: how far the kernels may stray from double precision
  macros: {} # pins a variant of the back projector, for instance a macro set that `kiln tune` found

  dtype: null # uint8 or uint16, for a smaller file; float32 if unset
  window: null # the values [low, high] of their first and last level; from the percentiles of the middle slices if unset

steps:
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
    pixel_size: ${pixel_size}
    rows: ${rows}

  # A wrong centre turns points into arcs. The one found is in the report, as `values.center`.
  - id: center
    op: tomo.center
    inputs: {sinogram: read.projections, flats: read.flats, darks: read.darks}
    center: ${center}
    row: ${center_row}
    search_range: ${center_range}
    half_acquisition: ${half_acquisition}

  # Counts become attenuation, -ln((I - dark) / (flat - dark)), with dead pixels repaired and counted; filtered back
  # projection follows. The axis lands in the middle of each slice. To work on the attenuation in between, add a
  # tomo.flat_field step, and give its output to `center` and `fbp` without flats and darks.
  - id: fbp
    op: tomo.fbp
    inputs: {sinogram: read.projections, flats: read.flats, darks: read.darks, center: center.center}
    filter: ${filter}
    padding: ${padding}
    size: ${size}
    weighting: ${weighting}
    mask: ${mask}
    mask_value: ${mask_value}
    accuracy: ${accuracy}
    macros: ${macros}

  # Only with `dtype`. A level stands for offset + scale * level; both are in the report and in OUTPUT.kiln.json.
  - id: window
    op: tomo.window
    when: ${dtype}
    unless: ["${window}", "${dtype == float32}"]
  - id: quantize
    op: tomo.quantize
    when: ${dtype}
    unless: ${dtype == float32}
    inputs: {volume: fbp.volume, window: window.window}
    dtype: ${dtype}
    window: ${window}

  - id: write
    op: io.write
    inputs: {array: [quantize.levels, fbp.volume]}
    path: ${output}
