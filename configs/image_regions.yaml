# Count and measure the bright objects of an image or a volume:
#
#   kiln run image_regions.yaml --set input=cells.tif --set output=cells.csv
#
# The table has a row for each object, with its size, centroid, bounding box and intensities. Every step streams, so the
# volume may be larger than any memory. The report has the `threshold` that was found and the `count` of objects.
version: 1
vars:
  input: null # NPY, HDF5, TIFF or NIfTI
  dataset: null # the dataset in an HDF5 file that holds several
  output: null # the table: with commas if the name ends in .csv, else with tabs
  labels: null # also writes each element's object number, as int32

  sigma: 1.0 # of the smoothing, in pixels; 0 for none
  dark: false # true for dark objects on a bright ground
  connectivity: 1 # objects hold together by faces; with 2 also by edges, and with 3 by corners
  spacing: null # for the column `volume`: a number, or one for each axis; if unset, the file's, else 1

steps:
  - {id: read, op: io.read, path: "${input}", dataset: "${dataset}"}
  - {id: smooth, op: image.gaussian, sigma: "${sigma}"}

  # Otsu's threshold suits a histogram with two peaks. For a level of your own, use image.threshold.
  - {id: otsu, op: image.otsu, keep: {if: "${dark}", then: below}}
  - {id: label, op: image.label, connectivity: "${connectivity}"}

  # Intensities come from the image as it was read, not from the smoothed one.
  - id: regions
    op: image.regions
    inputs: {labels: label, image: read}
    spacing: ${spacing}
    path: ${output}

  - {op: io.write, inputs: {array: label}, path: "${labels}", when: "${labels}"}
