name: own
library: own.so
jobs:
  j:
    kernels:
      slow: {source: k.cu, entry: a, args: [x], block: [1], grid: [n]}
      fast: {source: k.cu, entry: b, args: [x], macros: {M: {values: [p, q], default: p}}, block: [32], verify: bitwise, grid: [n]}
    reference: {KERNEL: slow}
    shipped: {sm_90: [{KERNEL: fast, M: q, when: n > 8}], cpu: [{KERNEL: slow}]}
ops:
  first:
    outputs: {low: {ragged: true, memory: host}}
    params: {p: {type: [int32, list(float64)], optional: true}, c: {type: string, choices: [u, v], default: u}}
    jobs: [j]
  second:
    inputs: {low: {from: first.low, optional: true, unless: r}}
    params: {r: {type: input_path, optional: true}}
