name: probe
version: 2.5.0
summary: Operations that exercise the executor, on unsigned integers so that every result is exact.
library: libkiln_probe.so
jobs:
  smear:
    source: probe.cu
    entry: smear
    args: [from, to, bias, size(to), inner, from_first, from_items, to_first, to_items, extent, reach]
    macros: &macros {BLOCK: {values: [64, 128]}}
    block: [BLOCK]
    grid: ["ceil_div(size(to), BLOCK)"]
  total:
    source: probe.cu
    entry: total
    args: [from, sum, size(from)]
    macros: *macros
    block: [BLOCK]
    grid: ["ceil_div(size(from), BLOCK)"]
ops:
  count:
    summary: Number the elements of a volume in C order.
    outputs: {result: &volume {dtype: uint32, rank: 3}}
    params:
      shape: {type: list(int64)}
      first: {type: int64, default: 0}
      cut: &cut {type: list(int32), default: [0, 1, 2], summary: "The axes to split along, the best first."}

  host_smear: &smear
    summary: Add weighted neighbours along one axis, and a bias.
    inputs: {volume: *volume, bias: {dtype: uint32, rank: 0, optional: true}}
    outputs: {result: *volume}
    params:
      axis: {type: int32, default: 0, min: 0, max: 2}
      reach: {type: int64, default: 1, min: 0}
      granule: {type: int64, default: 1}
      cut: *cut
  smear: {<<: *smear, jobs: [smear]}

  total:
    summary: Sum a volume, or one item of it.
    inputs: {volume: *volume}
    outputs: {sum: {dtype: uint32, rank: 0}}
    params:
      item: {type: int64, optional: true, summary: A sample along the first axis of `cut`.}
      cut: *cut
    jobs: [total]

  host_gate: &gate
    summary: Pass a volume on, in slabs along its first axis, and act at given items.
    inputs: {volume: *volume}
    outputs: {result: *volume}
    params:
      warn_at: &item {type: int64, default: -1}
      fail_at: *item
      hang_at: *item # until the run is given up
      meet_at: *item # and wait until three gates are inside `run` at once
  gate: {<<: *gate, jobs: [smear, total]}

  add:
    summary: The first volume plus seven times the second.
    inputs: {a: *volume, b: *volume}
    outputs: {result: {like: a}}
    split: any
    kernel:
      source: probe.cu
      entry: add
      args: [a, b, result, size(a)]
      block: [64]
      grid: ["ceil_div(size(a), 64)"]
