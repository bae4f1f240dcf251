version: 1
steps:
- {id: r, op: io.read, path: zeros.raw, shape: [2, 3, 4], raw_dtype: float32}
- {op: image.gaussian, sweep: {sigma: [1, 2]}}
- {op: image.rescale, if_used: true}
- &p {op: image.threshold, above: 2}
- {op: io.preview, path: p.png}
