# Geodesic segmentation: each node takes the label of the seed whose front reaches it first.
#
#   kiln run eikonal_segment --set speed=tissue.nii.gz --set seeds=scribbles.nii.gz --set output=labels.nii.gz
#
# Make the speed high inside the things to separate and low at their edges. The result is int32, and 0 in walls
# (speed 0 or less) and wherever no front arrives.
version: 1
vars:
  speed: null # NPY, HDF5, TIFF or NIfTI
  output: null # the labels; the ending chooses the format
  times: null # also writes when each node is reached
  picture: null # also draws those times as a PNG

  # The seeds are an image, or points, or a table of them.
  seeds: null # whole numbers; each but 0 is a label
  source: null # such as [[10, 20], [40, 8.5]], labelled 1, 2 and so on
  source_table: null # columns i, j and k, or those in `columns`; optionally `label` and `start`
  coordinates: index # of points; `physical` is origin + index * spacing, and `world` uses a NIfTI affine
  origin: null # the physical position of the first node
  columns: null # the table's column for each axis

  dataset: null # the dataset in an HDF5 file that holds several
  spacing: null # a number, or one for each axis, the slowest first; if unset, the file's, else 1
  dtype: float32 # or float64
  mask: null # an image that is 0 where no front may go
  nan: refuse # `wall` makes walls of NaN speeds that the mask does not cover
  order: 1 # or 2
  stop: null # nodes later than this get no label
  macros: {} # pins a variant of the solver

steps:
  - {id: read, op: io.read, path: "${speed}", dataset: "${dataset}", dtype: "${dtype}"}
  - {id: mask, op: io.read, path: "${mask}", when: "${mask}"}
  - {id: seeds, op: io.read, path: "${seeds}", when: "${seeds}"}

  - id: segment
    op: eikonal.segment
    inputs: {speed: read, mask: mask, seeds: seeds}
    source: ${source}
    source_table: ${source_table}
    coordinates: ${coordinates}
    columns: ${columns}
    spacing: ${spacing}
    origin: ${origin}
    nan: ${nan}
    order: ${order}
    stop: ${stop}
    macros: ${macros}

  - {op: io.write, path: "${output}"}
  - {op: io.write, inputs: {array: segment.times}, path: "${times}", when: "${times}"}
  - {op: eikonal.preview, inputs: {times: segment.times}, path: "${picture}", when: "${picture}"}
