summary: Multiplies the spectra of padded projections by Paganin's gain.
source: kernels/paganin/multiply.cu
entry: paganin_multiply
args: [padded, lines, length, row_curvature, column_curvature]
macros:
  LINE_THREADS: {values: [1, 128, 256, 512], default: 256, summary: Threads that share a line.}
block: [LINE_THREADS]
grid: [frames * (lines / 2 + 1)]
shipped:
  cpu: [{LINE_THREADS: 1}]
