# From a raw parallel-beam scan to a volume, with the corrections that measured data need:
#
#   kiln run tomo_beamline.yaml --set input=scan.h5 --set output=volume.h5 --set outliers=true --set stripes=true
#
# Every correction is off until you switch it on; with none, this is tomo_fbp.yaml. The result is float32 (slice, row,
# column), in attenuation per pixel. Settle the switches on a few rows first, with --set 'rows=[1000,1016]', and see
# with `kiln check` which steps they leave. docs/tomo.md is the guide.
version: 1
vars:
  input: null # a DataExchange or NXtomo file, a folder of TIFF projections, flats and darks, or scan/tomo_*.tif
  output: null # the ending chooses the format: .h5, .npy or .tif, or a folder for one TIFF a slice

  # Only for files that follow neither layout, or that are wrong about something. For TIFF, the first three are files,
  # folders or patterns such as flat_*.tif, and the angles must be given.
  data_path: null # the frames, as (frame, row, column)
  flats_path: null
  darks_path: null
  image_key_path: null # marks each frame as 0 projection, 1 flat, 2 dark or 3 invalid
  angles_path: null
  angles: null # replaces the file's angles: a list, or a text file
  angle_range: null # or [first, last] of evenly spaced ones
  endpoint: null # false if the last projection lies one step before the end of that range
  angle_unit: null # degrees or radians; if unset, what the file says, or else degrees
  pixel_size: null # of the detector as it was read out, in metres

  # Which part of the scan to take. Everything counts from 0, and a range [first, end) stops before its end.
  rows: null # a range of detector rows; all if unset
  columns: null # likewise
  angle_stride: 1 # 4 takes every fourth projection, for a quick look
  exclude_projections: null # indices and ranges of bad frames: [0, 7, [20, 30]]
  exclude_flats: null # counted among the flats
  exclude_darks: null
  bin: 1 # 2 averages 2 x 2 pixels: an eighth of the voxels, with less noise
  bin_rows: ${bin} # 1 keeps every slice

  # Zingers are single bright pixels, and become straight streaks across a slice.
  outliers: false
  outlier_size: 3 # the side of the neighbourhood whose median replaces one
  outlier_threshold: auto # counts above that median; `auto` follows the noise, and leaves hot pixels to the darks

  # Paganin's phase retrieval turns the bright and dark fringes at edges into contrast between materials. It mixes
  # neighbouring rows, so a trial needs a few times `blur_pixels` (in the report) above and below the slice of interest.
  paganin: false
  delta_beta: 100 # raise it while fringes remain, and lower it if edges blur; about 1000 for soft tissue
  energy: null # in keV; the file's if unset
  distance: null # from the sample to the detector in metres; the file's if unset

  # A faulty pixel draws a stripe in the sinogram, and a ring in the slice.
  stripes: false # true for all kinds, or one method: sorting (narrow), large (wide), dead (stuck pixels)
  stripe_snr: 3 # lower flags more columns as dead or large
  stripe_size: 21 # columns in the median of `sorting`; more removes more, also of the sample
  stripe_large_size: 51 # over twice the width of the widest stripe

  # The column that the rotation axis projects to, counted from 0 after `columns` and `bin`: `auto` searches one row,
  # `per_row` searches each (for a tilted axis), and a number, or a list with one for each row, is taken as given.
  center: auto
  center_row: null # the row that `auto` searches, counted among the slices; the middle one if unset
  center_range: null # [lowest, highest] centre to try; 15% to 85% of the width if unset
  half_acquisition: false # true for a full turn about an axis near either edge; a slice is up to twice as wide

  # fbp is by far the fastest. sirt, cgls and tv iterate, and pay where projections are few or noisy.
  algorithm: fbp
  iterations: null # each algorithm has its own default
  regularization: null # for tv: above 1 flattens more
  min_value: null # for sirt and tv: 0 forbids negative attenuation
  plot: null # a PNG of the residual by iteration

  # For fbp.
  filter: ramp # the sharpest; shepp-logan, cosine, hamming and hann trade more and more detail for less noise
  padding: edge # how rows continue beyond the detector; `zero` suits only samples with air on both sides
  weighting: null # `gaps` for uneven angles, as after `exclude_projections`; all count alike if unset

  size: null # the side of a slice in pixels; the width of the detector if unset
  mask: false # true keeps only the circle that fits a slice, and a number that fraction of its radius
  mask_value: 0 # what lies outside it
  accuracy: standard # exact, standard or fast: how far the kernels may stray from double precision
  macros: {} # pins a variant of the back projector, for instance a macro set that `kiln tune` found

  dtype: null # uint8 or uint16, for a smaller file; float32 if unset
  window: null # the values [low, high] of their first and last level; from the percentiles of the middle slices if unset

# A step whose switch is off is dropped. An input that lists several steps takes the first that is left.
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
    columns: ${columns}
    angle_stride: ${angle_stride}
    exclude_projections: ${exclude_projections}
    exclude_flats: ${exclude_flats}
    exclude_darks: ${exclude_darks}
    group_rows: ${bin_rows} # so that binned rows stream with the slices that they become
    # Beside whole projections, every flat would lie on the device whole.
    average_references: {if: "${paganin}", then: {if: "${outliers}", then: robust, else: true}}

  # Before binning, which would leave a zinger too faint to find, yet bright enough to draw a streak.
  - id: outliers
    op: tomo.outliers
    when: ${outliers}
    inputs: {flats: read.flats, darks: read.darks}
    size: ${outlier_size}
    threshold: ${outlier_threshold}

  - id: bin
    op: tomo.bin
    when: ["${bin != 1}", "${bin_rows != 1}"]
    inputs: {flats: [outliers.flats, read.flats], darks: [outliers.darks, read.darks]}
    factor: ["${bin_rows}", "${bin}"]

  # Counts become transmission, (I - dark) / (flat - dark), and then attenuation, its negative logarithm. If no other
  # step needs these, `center` and `fbp` take the counts and correct them on the way.
  - id: correct
    op: tomo.flat_field
    when: &corrected_first ["${paganin}", "${stripes}", "${algorithm != fbp}"]
    inputs:
      flats: &flats [bin.flats, outliers.flats, read.flats]
      darks: &darks [bin.darks, outliers.darks, read.darks]
    log: {if: "${paganin}", then: false}

  # This needs whole projections and the later steps whole sinograms, so the scan waits in between, in memory or in a
  # scratch file. Without it, slabs of rows stream through all steps at once.
  - id: paganin
    op: tomo.paganin
    when: ${paganin}
    delta_beta: ${delta_beta}
    energy: ${energy}
    distance: ${distance}
    log: true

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
    inputs: &scan
      sinogram: &sinogram [stripes, paganin, correct, bin, outliers, read]
      flats: {if: *corrected_first, else: *flats}
      darks: {if: *corrected_first, else: *darks}
    center: ${center}
    row: ${center_row}
    search_range: ${center_range}
    half_acquisition: ${half_acquisition}

  # The axis lands in the middle of each slice.
  - id: fbp
    op: tomo.fbp
    when: ${algorithm == fbp}
    inputs: {<<: *scan, center: center}
    filter: ${filter}
    padding: ${padding}
    size: ${size}
    weighting: ${weighting}
    mask: ${mask}
    mask_value: ${mask_value}
    accuracy: ${accuracy}
    macros: ${macros}

  - id: iterative
    op: tomo.iterative
    when: ${algorithm != fbp}
    inputs: {sinogram: *sinogram, center: center}
    algorithm: ${algorithm}
    iterations: ${iterations}
    regularization: ${regularization}
    min_value: ${min_value}
    plot_path: ${plot}
    size: ${size}
    mask: ${mask}
    mask_value: ${mask_value}
    accuracy: ${accuracy}
    macros: ${macros}

  # Only with `dtype`. A level stands for offset + scale * level; both are in the report and in OUTPUT.kiln.json.
  - id: window
    op: tomo.window
    when: ${dtype}
    unless: ["${window}", "${dtype == float32}"]
    inputs: {volume: &volume [iterative, fbp]}
  - id: quantize
    op: tomo.quantize
    when: ${dtype}
    unless: ${dtype == float32}
    inputs: {volume: *volume, window: window}
    dtype: ${dtype}
    window: ${window}

  - id: write
    op: io.write
    inputs: {array: [quantize, iterative, fbp]}
    path: ${output}
