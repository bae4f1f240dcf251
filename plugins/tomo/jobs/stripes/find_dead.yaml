summary: Flags dead columns by their roughness, and tells rows with noise from those without.
source: kernels/stripes/detect.cu
entry: stripes_find_dead
args: [batch, roughness, workspace, snr, is_noisy, sources, counters]
macros:
  DETECT_THREADS: {values: [1, 256, 1024], default: 1024, summary: Threads that share a row.}
block: [DETECT_THREADS]
grid: [rows]
shipped:
  cpu: [{DETECT_THREADS: 1}]
