# No step passes the threshold, so the streamlines do not depend on how a processor rounds.
version: 1
steps:
  - {id: scan, op: tract.phantom, shape: [5, 4, 4], directions: 64}
  - {op: tract.bootstrap, inputs: {seeds: scan.mask, stop_map: scan.mask}, max_peaks: 1, stop_threshold: 9}
  - {op: tract.write_tractogram, path: out.tck}
