name: own
version: 1.0.0
ops:
  ramp:
    outputs: {out: {dtype: float32, shape: [n, n + 1], zeroed: true}}
    params:
      n: {type: int32, default: 4, min: 1, max: 9, unit: m}
    kernel:
      source: k.cu
      entry: k
      args: [out, size(out), n]
      macros: {B: {values: [1, 2], default: 2}}
      constraints: [B < 3]
      block: [B]
      grid: ["ceil_div(size(out), B)"]
      shared_bytes: 4 * B
  blend:
    inputs: {a: {dtype: float32, rank: [1, 2]}}
    outputs: {b: {like: a}}
    params: {s: {type: float32, default: 0.5}}
    element: a * s
--
version: 1
cases:
- op: blend
  inputs: {a: {shape: [4, 7], range: [-1, 1], seed: 7}}
  params: {s: 3}
  expect: {b: {expression: a * s}}
  tolerance: 1.0e-6
