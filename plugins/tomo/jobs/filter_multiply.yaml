summary: Multiplies the lines' spectra by the filter's response.
source: kernels/filter_multiply.cu
entry: filter_multiply
args: [lines, response, length]
macros:
  LINE_THREADS: {values: [1, 128, 256, 512], default: 256, summary: Threads that share a line.}
block: [LINE_THREADS]
grid: [line_count]
shipped:
  cpu: [{LINE_THREADS: 1}]
