summary: Finds each slice's largest magnitude, by which it is scaled into the range of a half.
source: kernels/backproject/peaks.cu
entry: slice_peaks
args: [sinogram, peaks, angles, rows, columns]
macros:
  PEAK_THREADS: {values: [1, 128, 256], default: 256, summary: Threads that share a line.}
block: [PEAK_THREADS]
grid: [rows, "min(angles, 128)"]
shipped:
  cpu: {PEAK_THREADS: 1}
