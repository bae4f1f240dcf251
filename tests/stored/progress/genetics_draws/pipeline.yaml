version: 1
steps:
  - {op: genetics.normal, shape: [6, 3]}
  - {op: io.write, path: draws.npy}
