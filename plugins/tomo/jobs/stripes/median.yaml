summary: Filters sorted columns with a sliding median across them.
source: kernels/stripes/median.cu
entry: stripes_median
args: [batch, values, filtered]
macros:
  MEDIAN_BLOCK: {values: [32, 64, 128], default: 128, summary: Threads per block.}
  MEDIAN_SPAN: {values: [64, 128, 256, 512], default: 128, summary: Columns that a thread walks along.}
  MEDIAN_RANKS: {values: [1, 2, 16], summary: Neighbouring ranks that a thread takes; 16 suits a CPU's vectors.}
block: [MEDIAN_BLOCK]
grid: ["ceil_div(angles, MEDIAN_BLOCK * MEDIAN_RANKS)", "ceil_div(columns, MEDIAN_SPAN)", rows]
shipped:
  cuda: [{MEDIAN_RANKS: 2, when: WINDOW <= 64 && angles >= 1024}, {MEDIAN_SPAN: 256, when: WINDOW > 64}]
  cpu: [{MEDIAN_BLOCK: 32, MEDIAN_SPAN: 512, MEDIAN_RANKS: 16}]
