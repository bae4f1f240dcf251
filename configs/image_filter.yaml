# Filters a 2-D or 3-D image of any size: read, crop, bin, smooth, rescale, write.
#
#   kiln run image_filter --set input=volume.npy --set output=smooth.npy
#   kiln run image_filter --set input=stack.tif --set output=small.tif --set bin=2 --set median=3 --set dtype=uint8
#
# docs/image.md describes these operations and the others of the plugin.
version: 1
summary: Crop, bin, smooth and rescale an image or a volume.

vars:
  input: null # Any array that io.read takes: NPY, TIFF, HDF5 or NIfTI.
  dataset: null # The dataset in an HDF5 file that holds several.
  output: filtered.npy # The ending chooses the format.
  # A part of the image, as in Python's slices: one index for all axes, or one for each, as in [100,null,-50].
  start: null
  stop: null
  bin: null # Averages blocks of this size, such as 2 or [1,2,2].
  sigma: 1 # The Gaussian's standard deviation in elements, after binning; 0 for no smoothing.
  median: null # The side of a median's window, such as 3, to take the Gaussian's place. It keeps edges sharp.
  dtype: null # Stretches the values over this type's range, such as uint8. Unset, they stay as they are.
  in_range: image # The values that are stretched, such as [0,0.02]. The image's own cost one more pass.

steps:
  - op: io.read
    path: ${input}
    dataset: ${dataset}

  # A step whose `when` is unset or false is dropped, and the next one takes its input.
  - op: image.crop
    when: ["${start}", "${stop}"]
    start: ${start}
    stop: ${stop}

  - op: image.bin
    when: ${bin}
    factor: ${bin}
    remainder: partial # A last bin that is not full averages what it has.

  - op: image.gaussian
    unless: ${median}
    sigma: ${sigma}

  - op: image.median
    when: ${median}
    size: ${median}

  - op: image.rescale
    when: ${dtype}
    in_range: ${in_range}
    dtype: ${dtype}
    rounding: nearest

  - op: io.write
    path: ${output}
