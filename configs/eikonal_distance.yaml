# The signed distance to a surface, given as a level set or as a binary image:
#
#   kiln run eikonal_distance --set image=organ.nii.gz --set output=distance.nii.gz
#
# It is negative inside: below the level, or where a binary image is not 0.
version: 1
vars:
  image: null # NPY, HDF5, TIFF or NIfTI
  output: null # the ending chooses the format
  dataset: null # the dataset in an HDF5 file that holds several
  picture: null # also draws the distance as a PNG with contours

  # The value on the surface, or `binary` for a surface midway between 0 and other values. `auto` is `binary` for
  # integers of one sign, and for fractions if they are 0 and one other value; else it is 0.
  level: auto
  spacing: null # a number, or one for each axis, the slowest first; if unset, the file's, else 1
  mask: null # an image that is 0 at obstacles, which distances go around
  order: 1 # or 2
  stop: null # the half-width of a narrow band; beyond it the result is -inf or +inf
  macros: {} # pins a variant of the solver

steps:
  - {id: read, op: io.read, path: "${image}", dataset: "${dataset}"}
  - {id: mask, op: io.read, path: "${mask}", when: "${mask}"}

  - id: distance
    op: eikonal.distance
    inputs: {image: read, mask: mask}
    level: ${level}
    spacing: ${spacing}
    order: ${order}
    stop: ${stop}
    macros: ${macros}

  - {op: io.write, path: "${output}"}
  - {op: eikonal.preview, inputs: {times: distance}, path: "${picture}", when: "${picture}"}
