name: io
version: 0.1.0
summary: Readers and writers of arrays.
library: libkiln_io.so
ops:
  read:
    summary: Read an array from an NPY, HDF5, NIfTI, TIFF or raw file, or from a folder of TIFF files.
    outputs:
      array: {summary: The file's array.}
    params:
      path: {type: input_path, summary: The file or folder. Its ending chooses the format.}
      dataset:
        type: string
        optional: true
        summary: The dataset in an HDF5 file; by default the only one, or the NeXus default signal.
      sparse:
        type: bool
        default: false
        summary: Read as zeros the parts of an HDF5 dataset that were never written, instead of refusing it.
      dtype: {type: dtype, optional: true, summary: The type to convert to; by default the file's own.}
      axes: {type: list(string), optional: true, summary: "A name for each axis, the slowest first."}
      shape: {type: list(int64), optional: true, min: 1, summary: "The sizes of a raw file's axes, the slowest first."}
      raw_dtype: {type: dtype, optional: true, summary: The type of a raw file's elements.}
      byte_order:
        type: string
        optional: true
        choices: [little, big]
        summary: The byte order of a raw file; little by default.
      offset: {type: int64, optional: true, min: 0, unit: bytes, summary: The length of a raw file's header.}

  write:
    summary: Write an array as NPY, HDF5, NIfTI, TIFF, raw data or a PNG preview.
    inputs:
      array: {summary: The array to write.}
    params:
      path:
        type: output_path
        summary: The ending chooses the format. With none, or a final slash, it is a folder of TIFF files.
      dataset:
        type: string
        optional: true
        summary: The dataset in an HDF5 file; by default /data, or /entry/data/data in a .nxs file.

  preview:
    summary: Write an image, or one slice of a volume, as a grey PNG picture.
    inputs:
      array: {dtype: [bool, real], rank: [2, 3], summary: An image or volume.}
    params:
      path: {type: output_path, endings: [.png], summary: The picture.}
      axis: {type: [int32, string], default: 0, summary: "The axis, by index or name, that numbers the slices."}
      index: {type: int64, optional: true, min: 0, summary: The slice of a volume; by default the middle one.}
      window: {type: list(float64), length: 2, optional: true, summary: The values shown as black and as white.}
      percentiles:
        type: list(float64)
        length: 2
        min: 0
        max: 100
        default: [0.5, 99.5]
        summary: Without a window, the percentiles of the slice that are shown as black and as white.
