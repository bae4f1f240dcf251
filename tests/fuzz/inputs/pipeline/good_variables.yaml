version: 1
summary: x
vars: {v: 1, no: null, size: [1, 2], out: "a${v}.npy"}
macro_sets: {none: {}}
steps:
- {id: r, op: io.read, path: zeros.raw, shape: [2, 3, 4], raw_dtype: float32}
- {id: s, op: image.gaussian, sigma: "${v}", macros: none, accuracy: exact}
- {op: image.median, when: "${no}"}
- op: io.write
  inputs: {array: [s.result, r]}
  path: ${out}
--

--
2
--
1, 2