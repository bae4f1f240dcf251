summary: Make a picture of rings, to try the other operations on.
outputs:
  image: {dtype: float32, shape: [rows, columns]}
params:
  rows: {type: int32, default: 301, min: 1, summary: The height.}
  columns: {type: int32, default: 403, min: 1, summary: The width.}
kernel:
  source: kernels/rings.cu
  entry: rings
  args: [image, rows, columns]
  block: [32, 8]
  grid: ["ceil_div(columns, 32)", "ceil_div(rows, 8)"]
