summary: Gives the parts of a component one label.
source: kernels/label/renumber.cu
entry: renumber
args: [parts, labels, count, merged, entries, targets]
macros:
  BLOCK: {values: [128, 256, 512], default: 256, summary: Threads per block.}
  WIDTH: {values: [4, 8, 16], default: 4, summary: Neighbouring elements that a thread takes.}
block: [BLOCK]
grid: ["ceil_div(count, BLOCK * WIDTH)"]
verify: bitwise
work: {amount: count * 8, unit: bytes}
shipped:
  cpu: {WIDTH: 16}
