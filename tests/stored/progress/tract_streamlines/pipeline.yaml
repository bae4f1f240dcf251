version: 1
steps:
  - {id: labels, op: io.read, path: labels.nii}
  - {op: tract.read_tractogram, path: in.tck}
  - {id: long, op: tract.select, min_length: 10}
  - {id: tck, op: tract.write_tractogram, path: out.tck}
  - {id: trk, op: tract.write_tractogram, inputs: {streamlines: long}, path: out.trk}
  - {id: trx, op: tract.write_tractogram, inputs: {streamlines: long}, path: out.trx}
  - {op: tract.connectome, inputs: {streamlines: long, labels: labels}, path: counts.csv, lengths_path: lengths.csv}
  - {op: tract.preview, inputs: {streamlines: long}, path: out.png, size: 32}
  - {op: tract.density, inputs: {streamlines: long}}
  - {op: io.write, path: density.npy}
