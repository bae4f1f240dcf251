# First-arrival times through a 2-D or 3-D grid of speeds:
#
#   kiln run eikonal_travel_time --set speed=model.npy --set spacing=[10,10] --set source=[0,500] \
#     --set output=times.npy --set picture=times.png
#
# Lists follow the array's axes, the slowest first. A speed of 0 or less is a wall. Walls, and nodes that no front
# reaches, are +inf in the result.
version: 1
vars:
  speed: null # NPY, HDF5, TIFF or NIfTI
  output: null # the ending chooses the format
  dataset: null # the dataset in an HDF5 file that holds several
  spacing: null # a number, or one for each axis; if unset, the file's, else 1
  dtype: float32 # or float64: the precision of the solve and of the result

  mask: null # an image that is 0 where no front may go
  nan: refuse # `wall` makes walls of NaN speeds that the mask does not cover

  # The sources are points, such as [0, 12.5] or [[0, 3], [9, 40]], or a table of them, or a plane, or an image.
  source: null
  source_table: null # columns i, j and k, or those in `columns`; optionally `name` and `start`
  source_plane: null # [axis, index]
  seeds: null # an image whose nodes other than 0 are sources at time 0
  label: null # only the nodes of `seeds` with this value
  start: null # when the points start: one time, or one for each
  overtake: false # true lets an earlier front pass through a late source
  batch: false # true gives a field for each point, along a new first axis

  coordinates: index # of all points; `physical` is origin + index * spacing, and `world` uses a NIfTI affine
  origin: null # the physical position of the first node
  columns: null # a table's column for each axis, such as [depth, north, east]

  order: 1 # 2 is more accurate where the speed is smooth
  factored: false # true removes the error that spreads from a point source; best with order 2
  stop: null # leaves out the nodes later than this
  max_rounds: null # a solve that needs more is an error
  macros: {} # pins a variant of the solver

  picture: null # a PNG with contours; of a volume, the slice through the first source
  receiver: null # points from which rays are traced back to the source, for the picture and for `rays`
  receiver_table: null # or a table of them
  rays: null # a text table of the rays' points

steps:
  - {id: read, op: io.read, path: "${speed}", dataset: "${dataset}", dtype: "${dtype}"}
  - {id: mask, op: io.read, path: "${mask}", when: "${mask}"}
  - {id: seeds, op: io.read, path: "${seeds}", when: "${seeds}"}

  - id: solve
    op: eikonal.travel_time
    inputs: {speed: read, mask: mask, seeds: seeds}
    spacing: ${spacing}
    origin: ${origin}
    nan: ${nan}
    source: ${source}
    source_table: ${source_table}
    source_plane: ${source_plane}
    label: ${label}
    start: ${start}
    overtake: ${overtake}
    batch: ${batch}
    coordinates: ${coordinates}
    columns: ${columns}
    order: ${order}
    factored: ${factored}
    stop: ${stop}
    max_rounds: ${max_rounds}
    macros: ${macros}

  - {id: write, op: io.write, path: "${output}"}

  - id: trace
    op: eikonal.rays
    when: ["${receiver}", "${receiver_table}"]
    inputs: {times: solve}
    receiver: ${receiver}
    receiver_table: ${receiver_table}
    coordinates: ${coordinates}
    columns: ${columns}
  - {op: eikonal.write_rays, inputs: {rays: trace}, path: "${rays}", when: "${rays}"}
  - {op: eikonal.preview, inputs: {times: solve, rays: trace}, path: "${picture}", when: "${picture}"}
