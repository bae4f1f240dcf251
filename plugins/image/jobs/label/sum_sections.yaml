summary: Counts the roots before each section.
source: kernels/label/sum_sections.cu
entry: sum_sections
args: [chunk, sections]
macros:
  LANES: {values: [1, 32], default: 32, summary: Threads that share a chapter.}
block: [LANES]
grid: [chapters]
verify: bitwise
shipped:
  cpu: {LANES: 1}
