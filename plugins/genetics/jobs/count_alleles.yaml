summary: Counts each site's set bits within a population.
source: kernels/statistics/count_alleles.cu
entry: count_alleles
args: [sites, members, counts, columns, site_words]
macros:
  BLOCK: {values: [64, 128, 256], default: 128, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(columns, BLOCK)"]
verify: bitwise
