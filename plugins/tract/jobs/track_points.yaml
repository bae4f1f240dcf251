summary: Turns the headings of streamlines into packed points in world coordinates.
source: kernels/track/points.cu
entry: write_points
args: [batch, vectors, rules, to_world, offsets, points]
macros:
  LANES: {values: [1, 8, 16, 32], default: 32, summary: Lanes for each streamline.}
block: [128]
grid: ["ceil_div(count * LANES, 128)"]
verify: bitwise
shipped:
  cpu: [{LANES: 1}]
