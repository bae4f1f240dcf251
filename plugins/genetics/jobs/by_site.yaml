summary: Transposes haplotypes, so that each site's bits lie together.
source: kernels/statistics/by_site.cu
entry: by_site
args: [haplotypes, sites, planes, rows, words, groups]
macros:
  BLOCK: {values: [64, 128, 256], default: 128, summary: Threads per block.}
block: [BLOCK]
grid: ["ceil_div(planes * words * groups, BLOCK)"]
verify: bitwise
