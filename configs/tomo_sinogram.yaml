# From sinograms that already hold attenuation to a volume:
#
#   kiln run tomo_sinogram.yaml --set input=sinogram.tif --set angles=angles.txt --set output=slices.npy
#
# The result is float32 (slice, row, column), in attenuation per pixel. If your sinograms hold counts or
# transmission, set `open_beam`. Against rings, set `stripes`.
version: 1
vars:
  input: null # (angle, column) or (angle, row, column), as NPY, HDF5 or TIFF
  output: null # the ending chooses the format: .h5, .npy or .tif, or a folder for one TIFF a slice
  dataset: null # the dataset in an HDF5 file that holds several
  rows: null # [first, end) of the rows; all if unset
  open_beam: null # for counts, their value where nothing absorbs, and 1 for transmission; unset for attenuation

  angles: null # a text file with one angle for each projection, in any order
  angle_unit: degrees # or radians
  angle_range: null # in place of the file, [first, last] of evenly spaced angles
  endpoint: null # false if the last projection lies one step before the end of that range

  # A faulty pixel draws a stripe in the sinogram, and a ring in the slice.
  stripes: false # true for all kinds, or one method: sorting (narrow), large (wide), dead (stuck pixels)
  stripe_snr: 3 # lower flags more columns as dead or large
  stripe_size: 21 # columns in the median of `sorting`; more removes more, also of the sample
  stripe_large_size: 51 # over twice the width of the widest stripe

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
    op: tomo.read_sinogram
    path: ${input}
    dataset: ${dataset}
    rows: ${rows}
    angles: ${angles}
    angle_unit: ${angle_unit}
    angle_range: ${angle_range}
    endpoint: ${endpoint}

  - id: log
    op: tomo.minus_log
    when: ${open_beam}
    open_beam: ${open_beam}

  - id: stripes
    op: tomo.stripes
    when: ${stripes}
    method: {if: "${stripes != true}", then: "${stripes}"}
    snr: ${stripe_snr}
    size: ${stripe_size}
    large_size: ${stripe_large_size}

  # A wrong centre turns points into arcs. The one found is in the report, as `values.center`.
  - id: center
    op: tomo.center
    center: ${center}
    row: ${center_row}
    search_range: ${center_range}
    half_acquisition: ${half_acquisition}

  # Filtered back projection. The axis lands in the middle of each slice.
  - id: fbp
    op: tomo.fbp
    inputs: {sinogram: [stripes, log, read], center: center.center}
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
