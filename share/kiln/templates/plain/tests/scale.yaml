# `kiln test-plugin` runs every variant on these cases, and on some that it makes up.
version: 1
cases:
  - op: scale
    inputs:
      image: {range: [-1, 1]} # random; without a `shape`, in several odd ones
    params: {gain: 3, offset: 0.5}
    expect:
      result: {expression: gain * image + offset} # or {file: right.npy}, or {op: another}
    tolerance: 1.0e-6
