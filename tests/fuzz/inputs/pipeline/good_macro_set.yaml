version: 1
steps:
- {op: genetics.normal, shape: [9], macros: own}
- {op: io.write, path: a.h5}
--
version: 1
macros: {BLOCK: 64}
