version: 1
cases:
  - op: expression
    inputs: {a: {dtype: float32, shape: [45, 71]}, b: {dtype: float32, shape: [71], seed: 1}}
    params: {expression: (a - b) / (a + b)}
    expect: {result: {expression: (a - b) / (a + b)}}
