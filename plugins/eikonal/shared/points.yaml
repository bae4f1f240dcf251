# How sources and receivers are given.
params:
  coordinates:
    type: string
    default: index
    choices: [index, physical, world]
    summary: "Points are indices, which may be fractional; or origin + index * spacing; or in the affine's space."
  columns:
    type: list(string)
    optional: true
    summary: "The table's column for each axis. By default the axes' names, else i, j and k."
