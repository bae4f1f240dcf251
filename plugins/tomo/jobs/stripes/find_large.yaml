summary: Flags large stripes by the columns' means, and chooses how each column is levelled.
source: kernels/stripes/detect.cu
entry: stripes_find_large
args: [batch, means, workspace, snr, is_noisy, levellings, counters]
macros:
  DETECT_THREADS: {values: [1, 256, 1024], default: 1024, summary: Threads that share a row.}
block: [DETECT_THREADS]
grid: [rows]
shipped:
  cpu: [{DETECT_THREADS: 1}]
