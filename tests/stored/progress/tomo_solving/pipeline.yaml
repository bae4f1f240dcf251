# Counters, a centre for each row, and the residuals of a solver.
steps:
  - {id: scan, op: tomo.phantom, columns: 32, rows: 6, projections: 24, center: 14, noise: false}
  - {id: clean, op: tomo.outliers, threshold: 100.5, inputs: {flats: scan.flats, darks: scan.darks}}
  - {id: correct, op: tomo.flat_field, inputs: {flats: scan.flats, darks: scan.darks}}
  - {id: center, op: tomo.center, inputs: {sinogram: correct}, center: per_row, search_step: 1}
  - {op: tomo.iterative, inputs: {sinogram: correct, center: center}, iterations: 2, accuracy: exact}
  - {op: io.write, path: volume.npy}
