version: 1
steps:
  - {id: scan, op: tract.read, path: dwi.nii}
  - {op: tract.tensor}
  - {id: fa, op: io.write, path: fa.npy}
  - {op: tract.brain_mask, inputs: {dwi: scan}, threshold: 400}
  - {id: brain, op: io.write, path: brain.npy}
