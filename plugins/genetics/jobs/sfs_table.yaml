summary: Tabulates the expected spectrum over the strength of selection.
source: kernels/sampling/sfs_table.cu
entry: sfs_table
args: [table, haplotypes, count]
macros:
  BLOCK: {values: [64, 128, 256], default: 128, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(count, BLOCK)"]
