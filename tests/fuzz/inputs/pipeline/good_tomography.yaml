version: 1
steps:
- {op: tomo.phantom_sinogram, columns: 8, rows: 2, projections: 6}
- {id: c, op: tomo.center, center: 3.5}
- {op: tomo.fbp, inputs: {sinogram: phantom_sinogram, center: c}}
- {op: io.write, path: a.nii}
