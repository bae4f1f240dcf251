version: 1
summary: "trap.twice, tuned on sample."
macros:
  MODE: "good"
  BLOCK: 2048
  UNUSED: 0
