# The counts of clipping.
steps:
  - {id: volume, op: tomo.phantom_volume, columns: 16, rows: 6}
  - {op: tomo.window, percentiles: [1, 80]}
  - {op: tomo.quantize, inputs: {volume: volume, window: window}, dtype: uint8}
  - {op: io.write, path: levels.npy}
