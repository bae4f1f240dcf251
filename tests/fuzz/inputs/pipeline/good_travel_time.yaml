version: 1
steps:
- {op: eikonal.model, shape: [9, 9]}
- {op: eikonal.travel_time, source: [1, 2], spacing: 2}
- {op: io.write, path: a.npy}
