version: 1
steps:
  - {op: io.read, path: speed.npy}
  - {id: solve, op: eikonal.travel_time, batch: true, source: [[0, 0], [5, 1], [2, 3], [1, 1], [4, 0]]}
  - {op: eikonal.arrivals, receiver: [[0, 7], [5, 6]]}
  - {op: eikonal.write_arrivals, path: times.tsv}
  - {id: rays, op: eikonal.rays, inputs: {times: solve}, receiver: [[0, 7], [5, 6]]}
  - {op: eikonal.write_rays, path: rays.tsv}
  - {op: eikonal.preview, inputs: {times: solve, rays: rays}, path: out.png, size: 32}
