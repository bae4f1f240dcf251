# A file, a warning, fused steps, an array between passes, a total, a long slab and two outputs.
version: 1
vars: {factor: 3}
steps:
  - {op: io.read, path: in.npy}
  - {op: probe.gate, warn_at: 1}
  - {id: first, op: probe.affine, inputs: {b: gate}, factor: 2}
  - {op: probe.affine, inputs: {b: gate}, factor: "${factor}"}
  - {op: io.write, path: scaled.npy}
  - {op: probe.smear, inputs: {volume: affine}, reach: 0, cut: [1]}
  - {op: probe.churn, rounds: 3, cut: [1]}
  - {op: probe.total, cut: [1]}
  - {op: io.write, path: sum.npy}
