version: 1
summary: Fewer and larger blocks.
macros:
  BLOCK: 512
