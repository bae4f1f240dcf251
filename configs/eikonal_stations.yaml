# A table of the travel time from each source to each receiver:
#
#   kiln run eikonal_stations --set speed=vp.npy --set spacing=1000 --set coordinates=physical \
#     --set columns=[depth,north,east] --set source_table=events.csv --set receiver_table=stations.csv \
#     --set output=times.csv
#
# Each source gets a field of its own, which is read at the receivers and never leaves the device. Times are the
# same in both directions, so the shorter table makes the cheaper `source_table`.
version: 1
vars:
  speed: null # NPY, HDF5, TIFF or NIfTI; 0 or less is a wall
  source_table: null # a text table with a column for each axis; optionally `name` and `start`
  receiver_table: null # the same; optionally `name`
  output: null # a text table: commas if it ends in .csv, else tabs
  layout: matrix # a row for each source; `pairs` gives a row for each source and receiver
  array: null # also writes the times as an array, (source, receiver)
  rays: null # also writes each ray's points as a text table

  dataset: null # the dataset in an HDF5 file that holds several
  spacing: null # a number, or one for each axis, the slowest first; if unset, the file's, else 1
  dtype: float32 # or float64
  mask: null # an image that is 0 where no front may go
  nan: refuse # `wall` makes walls of NaN speeds that the mask does not cover

  coordinates: index # of the tables; `physical` is origin + index * spacing, and `world` uses a NIfTI affine
  origin: null # the physical position of the first node
  columns: null # the tables' column for each axis; if unset, the axes' names, else i, j and k

  order: 2 # with the factored form, the most accurate
  factored: true
  stop: null # later arrivals are left out, as Inf
  macros: {} # pins a variant of the solver

steps:
  - {id: read, op: io.read, path: "${speed}", dataset: "${dataset}", dtype: "${dtype}"}
  - {id: mask, op: io.read, path: "${mask}", when: "${mask}"}

  - id: solve
    op: eikonal.travel_time
    inputs: {speed: read, mask: mask}
    spacing: ${spacing}
    origin: ${origin}
    nan: ${nan}
    source_table: ${source_table}
    batch: true
    coordinates: ${coordinates}
    columns: ${columns}
    order: ${order}
    factored: ${factored}
    stop: ${stop}
    macros: ${macros}

  - id: arrivals
    op: eikonal.arrivals
    receiver_table: ${receiver_table}
    coordinates: ${coordinates}
    columns: ${columns}
  - {op: eikonal.write_arrivals, path: "${output}", layout: "${layout}"}
  - {op: io.write, inputs: {array: arrivals}, path: "${array}", when: "${array}"}

  - id: trace
    op: eikonal.rays
    when: ${rays}
    inputs: {times: solve}
    receiver_table: ${receiver_table}
    coordinates: ${coordinates}
    columns: ${columns}
  - {op: eikonal.write_rays, inputs: {rays: trace}, path: "${rays}", when: "${rays}"}
