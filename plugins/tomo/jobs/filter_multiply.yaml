summary: Multiplies the lines' spectra by the filter's response.
source: kernels/filter_multiply.cu
entry: filter_multiply
args: [lines, response, length]
macros:
  BLOCK: {values: [1, 128, 256, 512], default: 256, summary: Threads that share a line.}
block: [BLOCK]
grid: [line_count]
shipped:
  cpu: [{BLOCK: 1}]
