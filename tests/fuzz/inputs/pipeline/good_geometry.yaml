version: 1
steps:
- {id: r, op: io.read, path: zeros.raw, shape: [2, 3, 4], raw_dtype: float32}
- {op: image.pad, width: 2}
- {op: image.resize, shape: [4, 6, 8]}
- {op: image.bin, factor: 2}
- {op: image.median, size: 3}
- {op: io.write, path: a.tif}
